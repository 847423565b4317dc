package applications

import (
	"context"
	"crypto/rand"
	"errors"
	"path"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/sqs"
	"github.com/aws/aws-sdk-go-v2/service/sqs/types"
)

const queueOptions = `{"fifo": true, "maxReceiveCount": 3}`

// sendMessages leaves two messages. A FIFO queue needs both IDs on each, as the manual says.
func sendMessages(ctx context.Context, p *Pod) error {
	client, queue, group := sqs.NewFromConfig(p.config()), new(p.binding("_QUEUE_URL")), new("orders")
	return errors.Join(
		failure(client.SendMessage(ctx, &sqs.SendMessageInput{QueueUrl: queue, MessageBody: new("first"), MessageGroupId: group, MessageDeduplicationId: new(rand.Text())})),
		failure(client.SendMessageBatch(ctx, &sqs.SendMessageBatchInput{QueueUrl: queue, Entries: []types.SendMessageBatchRequestEntry{
			{Id: new("1"), MessageBody: new("second"), MessageGroupId: group, MessageDeduplicationId: new(rand.Text())},
		}})),
	)
}

func sendAndRedrive(ctx context.Context, p *Pod) error {
	if p.Used {
		return sendMessages(ctx, p)
	}
	return errors.Join(sendMessages(ctx, p), redrive(ctx, sqs.NewFromConfig(p.config()), p))
}

// redrive starts a redrive and cancels it.
func redrive(ctx context.Context, client *sqs.Client, p *Pod) error {
	task, err := client.StartMessageMoveTask(ctx, &sqs.StartMessageMoveTaskInput{SourceArn: p.queueARN("_DLQ_URL"), DestinationArn: p.queueARN("_QUEUE_URL")})
	if err != nil {
		return err
	}
	_, err = client.CancelMessageMoveTask(ctx, &sqs.CancelMessageMoveTaskInput{TaskHandle: task.TaskHandle})
	if _, ended := errors.AsType[*types.ResourceNotFoundException](err); ended {
		// With nothing to move, the task has already ended. The call is judged all the same.
		return nil
	}
	return err
}

func consumeMessages(ctx context.Context, p *Pod) error {
	client, queue := sqs.NewFromConfig(p.config()), new(p.binding("_QUEUE_URL"))
	received, err := client.ReceiveMessage(ctx, &sqs.ReceiveMessageInput{QueueUrl: queue, MaxNumberOfMessages: 10})
	if err != nil {
		return err
	}
	var bodies []string
	for _, message := range received.Messages {
		bodies = append(bodies, aws.ToString(message.Body))
	}
	if err := expect("what was received", "first second", strings.Join(bodies, " ")); err != nil {
		return err
	}
	first, second := received.Messages[0].ReceiptHandle, received.Messages[1].ReceiptHandle
	return errors.Join(
		failure(client.ChangeMessageVisibility(ctx, &sqs.ChangeMessageVisibilityInput{QueueUrl: queue, ReceiptHandle: first, VisibilityTimeout: 60})),
		failure(client.DeleteMessage(ctx, &sqs.DeleteMessageInput{QueueUrl: queue, ReceiptHandle: first})),
		failure(client.DeleteMessageBatch(ctx, &sqs.DeleteMessageBatchInput{QueueUrl: queue, Entries: []types.DeleteMessageBatchRequestEntry{{Id: new("1"), ReceiptHandle: second}}})),
		failure(client.GetQueueUrl(ctx, &sqs.GetQueueUrlInput{QueueName: new(path.Base(*queue))})),
		failure(client.GetQueueAttributes(ctx, &sqs.GetQueueAttributesInput{QueueUrl: queue, AttributeNames: []types.QueueAttributeName{"All"}})),
		failure(client.ListQueueTags(ctx, &sqs.ListQueueTagsInput{QueueUrl: queue})),
		readDeadLetters(ctx, client, p),
	)
}

func readDeadLetters(ctx context.Context, client *sqs.Client, p *Pod) error {
	deadLetters := new(p.binding("_DLQ_URL"))
	if p.Used {
		return expect("the binding for another tenant's dead letters", "", *deadLetters)
	}
	return errors.Join(
		failure(client.ReceiveMessage(ctx, &sqs.ReceiveMessageInput{QueueUrl: deadLetters})),
		failure(client.ListDeadLetterSourceQueues(ctx, &sqs.ListDeadLetterSourceQueuesInput{QueueUrl: deadLetters})),
		failure(client.ListMessageMoveTasks(ctx, &sqs.ListMessageMoveTasksInput{SourceArn: p.queueARN("_DLQ_URL")})),
	)
}

func (p *Pod) queueARN(suffix string) *string { return new(p.arn("sqs", path.Base(p.binding(suffix)))) }
