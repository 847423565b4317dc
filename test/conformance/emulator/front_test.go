package emulator_test

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"
	"github.com/aws/aws-sdk-go-v2/service/sqs"
	"github.com/google/go-cmp/cmp"

	"leasehold.dev/leasehold/test/conformance/emulator"
)

func withKey(key string) aws.Config {
	return aws.Config{
		Region: region, BaseEndpoint: new(shared.URL()), HTTPClient: &http.Client{Transport: &http.Transport{}}, RetryMaxAttempts: 1,
		RequestChecksumCalculation: aws.RequestChecksumCalculationWhenSupported, ResponseChecksumValidation: aws.ResponseChecksumValidationWhenSupported,
		Credentials: aws.CredentialsProviderFunc(func(context.Context) (aws.Credentials, error) {
			return aws.Credentials{AccessKeyID: key, SecretAccessKey: "any"}, nil
		}),
	}
}

func as(name string) aws.Config {
	return withKey(emulator.Identity{Name: name, Account: account}.AccessKey())
}

func callsBy(name string) []emulator.Call {
	return slices.DeleteFunc(shared.Calls(), func(c emulator.Call) bool { return c.Name != name })
}

// must returns a call's result. A panic fails the test, and names the line.
func must[T any](result T, err error) T {
	if err != nil {
		panic(err)
	}
	return result
}

func wantError(t *testing.T, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Errorf("got %v, want an error with %q", err, text)
	}
}

// send makes a request with the emulator as its proxy, and signs it for a service unless that is empty.
func send(t *testing.T, method, address, service, body string, headers ...string) (int, string) {
	t.Helper()
	request := must(http.NewRequestWithContext(t.Context(), method, address, strings.NewReader(body)))
	if service != "" {
		request.Header.Set("Authorization", "AWS4-HMAC-SHA256 Credential=raw_"+account+"/20260101/"+region+"/"+service+"/aws4_request, Signature=0")
	}
	for pair := range slices.Chunk(headers, 2) {
		request.Header.Set(pair[0], pair[1])
	}
	proxy := http.ProxyURL(must(url.Parse(shared.URL())))
	response, err := (&http.Client{Transport: &http.Transport{Proxy: proxy}}).Do(request)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	return response.StatusCode, string(must(io.ReadAll(response.Body)))
}

func newBucket(t *testing.T, name string) *string {
	t.Helper()
	newScript(t).ok("s3:CreateBucket", `{"Bucket":"`+name+`","CreateBucketConfiguration":{"LocationConstraint":"`+region+`"}}`)
	return &name
}

func TestTheLogSaysWhoDidWhatAndHowFaithfully(t *testing.T) {
	ctx, client := t.Context(), sqs.NewFromConfig(as("data_plane"))
	queue := must(client.CreateQueue(ctx, &sqs.CreateQueueInput{QueueName: new("logged"), Tags: map[string]string{"team": "a"}})).QueueUrl
	must(client.ListQueueTags(ctx, &sqs.ListQueueTagsInput{QueueUrl: queue}))
	_, err := client.ListQueueTags(ctx, &sqs.ListQueueTagsInput{QueueUrl: new(strings.Replace(*queue, account, "999999999999", 1))})
	wantError(t, err, "NonExistentQueue")

	calls := callsBy("data_plane")
	if len(calls) != 3 {
		t.Fatalf("the log has %v", calls)
	}
	want := emulator.Call{
		Identity: emulator.Identity{Name: "data_plane", Account: account}, Time: calls[0].Time, Region: region, Service: "sqs", Operation: "CreateQueue",
		Parameters: map[string]string{"QueueName": "logged", "tags.team": "a"}, RequestTags: map[string]string{"team": "a"},
		Results: map[string]string{"QueueUrl": *queue}, Status: http.StatusOK, Writes: true, Fidelity: emulator.Corrected,
	}
	if diff := cmp.Diff(want, calls[0]); diff != "" {
		t.Error(diff)
	}
	if read := calls[1]; read.Writes || read.Fidelity != emulator.Emulated || !read.Mentions("logged") || read.Mentions("other") {
		t.Errorf("the read is %+v", read)
	}
	if calls[2].ErrorCode != "AWS.SimpleQueueService.NonExistentQueue" {
		t.Errorf("the failure is %+v", calls[2])
	}
	if slices.ContainsFunc(shared.Calls(), func(c emulator.Call) bool { return c.Operation == "CreateVpc" }) {
		t.Error("the seeding is in the log")
	}
}

func TestEachProtocolIsLoggedAlike(t *testing.T) {
	newBucket(t, "protocols")
	for _, c := range []struct {
		method, address, service, body string
		operation, parameter, value    string
		fidelity                       emulator.Fidelity
	}{
		{"POST", "/", "iam", "Action=TagRole&RoleName=main-backup&Tags.member.1.Key=a&Tags.member.1.Value=1", "iam:TagRole", "Tags.1.Value", "1", emulator.Emulated},
		{"POST", "/", "ec2", "Action=DescribeSubnets&SubnetId.1=" + cluster.SubnetIDs[0], "ec2:DescribeSubnets", "SubnetIds.1", cluster.SubnetIDs[0], emulator.Emulated},
		{"GET", "/clusters/main/pod-identity-associations?namespace=none", "eks", "", "eks:ListPodIdentityAssociations", "namespace", "none", emulator.Echoed},
		{"GET", "/protocols?list-type=2&prefix=a%2Fb", "s3", "", "s3:ListObjectsV2", "Prefix", "a/b", emulator.Emulated},
		{"PUT", "/protocols?lifecycle", "s3", "<LifecycleConfiguration><Rule><Status>Enabled</Status><Filter><Prefix/></Filter><Expiration><Days>3</Days></Expiration></Rule></LifecycleConfiguration>",
			"s3:PutBucketLifecycleConfiguration", "LifecycleConfiguration.Rules.1.Expiration.Days", "3", emulator.Emulated},
		{"GET", "/protocols?lifecycle", "s3", "", "s3:GetBucketLifecycleConfiguration", "Bucket", "protocols", emulator.Emulated},
		{"GET", "/protocols?notification", "s3", "", "s3:GetBucketNotificationConfiguration", "Bucket", "protocols", emulator.Emulated},
		{"GET", "/", "s3", "", "s3:ListBuckets", "Bucket", "", emulator.Emulated},
		{"GET", "/v20180820/tags/arn%3Aaws-us-gov%3As3%3A%3A%3Aprotocols", "s3", "", "s3control:ListTagsForResource", "ResourceArn", "arn:aws-us-gov:s3:::protocols", emulator.Corrected},
	} {
		address, contentType := shared.URL(), "application/xml"
		if strings.HasPrefix(c.operation, "s3control") {
			address = strings.Replace(address, "//", "//"+account+".", 1)
		}
		if strings.HasPrefix(c.body, "Action") {
			contentType = "application/x-www-form-urlencoded"
		}
		status, body := send(t, c.method, address+c.address, c.service, c.body, "X-Amz-Account-Id", account, "Content-Type", contentType)
		calls := callsBy("raw")
		if status != http.StatusOK {
			t.Errorf("%s: %d %s", c.operation, status, body)
		} else if got := calls[len(calls)-1]; got.Service+":"+got.Operation != c.operation || got.Parameters[c.parameter] != c.value || got.Fidelity != c.fidelity {
			t.Errorf("%s is logged as %v, %s", c.operation, got, got.Fidelity)
		}
	}
}

func TestBadRequestsGetClearErrors(t *testing.T) {
	_, err := sqs.NewFromConfig(withKey("AKIAEXAMPLE")).ListQueues(t.Context(), &sqs.ListQueuesInput{})
	wantError(t, err, "InvalidClientTokenId: The access key names no account. The emulator needs an access key of the form <name>_<account>")
	for _, c := range []struct {
		method, path, service, body string
		status                      int
		text                        string
	}{
		{"GET", "/bucket", "", "", http.StatusForbidden, "The request is not signed"},
		{"CONNECT", "", "s3", "", http.StatusMethodNotAllowed, "opens no tunnels"},
		{"GET", "/", "unheard-of", "", http.StatusBadRequest, `no service named "unheard-of"`},
		{"POST", "/", "rds", "Action=Nothing", http.StatusBadRequest, "rds has no operation named"},
		{"GET", "/clusters/main/identity-provider-configs", "eks", "", http.StatusBadRequest, "moto lacks eks:ListIdentityProviderConfigs"},
		{"GET", "/moto-api-notes", "s3", "", http.StatusBadRequest, "moto reserves the path"},
	} {
		if status, body := send(t, c.method, shared.URL()+c.path, c.service, c.body); status != c.status || !strings.Contains(body, c.text) {
			t.Errorf("%s %s: %d %s, want %d and %q", c.method, c.path, status, body, c.status, c.text)
		}
	}
}

func TestTheProxyAnswersForEveryHostItself(t *testing.T) {
	elsewhere := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("the request reached the host that it named") }))
	defer elsewhere.Close()
	if status, body := send(t, "GET", elsewhere.URL+"/clusters/main", "eks", ""); status != http.StatusOK || !strings.Contains(body, cluster.ARN) {
		t.Errorf("%d %s", status, body)
	}
}

func TestAFaultLastsUntilItIsRemoved(t *testing.T) {
	client := sqs.NewFromConfig(as("faulty"))
	create := func(name string) error {
		_, err := client.CreateQueue(t.Context(), &sqs.CreateQueueInput{QueueName: &name})
		return err
	}
	remove := shared.Fail(emulator.Fault{Service: "sqs", Operation: "CreateQueue", Mentions: "unlucky", Code: "AccessDenied", Message: "Not today.", Status: http.StatusForbidden})
	wantError(t, create("unlucky-1"), "AccessDenied: Not today.")
	newScript(t).refused("AWS.SimpleQueueService.NonExistentQueue", "sqs:GetQueueUrl", `{"QueueName":"unlucky-1"}`)
	if failed := callsBy("faulty")[0]; failed.Fidelity != emulator.Injected || failed.Status != http.StatusForbidden {
		t.Errorf("the failure is logged as %+v", failed)
	}
	other := create("fortunate")
	remove()
	if again := create("unlucky-1"); other != nil || again != nil {
		t.Errorf("another queue: %v; after the removal: %v", other, again)
	}
}

func TestALongPollHoldsUpNothing(t *testing.T) {
	ctx, client := t.Context(), sqs.NewFromConfig(as("poller"))
	queue := must(client.CreateQueue(ctx, &sqs.CreateQueueInput{QueueName: new("polled")})).QueueUrl
	sent := make(chan error)
	time.AfterFunc(200*time.Millisecond, func() {
		_, err := client.SendMessage(ctx, &sqs.SendMessageInput{QueueUrl: queue, MessageBody: new("late")})
		sent <- err
	})
	received := must(client.ReceiveMessage(ctx, &sqs.ReceiveMessageInput{QueueUrl: queue, WaitTimeSeconds: 20}))
	if err := <-sent; err != nil || len(received.Messages) != 1 {
		t.Errorf("received %v; the sender's error is %v", received.Messages, err)
	}
}

func TestObjectsSurviveEachWayOfUploading(t *testing.T) {
	ctx, client, bucket := t.Context(), s3.NewFromConfig(as("uploader")), newBucket(t, "uploads")
	read := func(key string, byteRange *string) string {
		object := must(client.GetObject(ctx, &s3.GetObjectInput{Bucket: bucket, Key: &key, Range: byteRange}))
		defer object.Body.Close()
		return string(must(io.ReadAll(object.Body)))
	}
	for _, algorithm := range []types.ChecksumAlgorithm{"CRC32", "CRC32C", "CRC64NVME", "SHA1", "SHA256"} {
		key := "a folder//é+%/" + string(algorithm)
		must(client.PutObject(ctx, &s3.PutObjectInput{Bucket: bucket, Key: &key, Body: strings.NewReader("hello"), ChecksumAlgorithm: algorithm, Tagging: new("a=1")}))
		if whole, part := read(key, nil), read(key, new("bytes=1-2")); whole != "hello" || part != "el" {
			t.Errorf("%s: read %q and %q", algorithm, whole, part)
		}
	}
	if put := callsBy("uploader")[0]; put.Parameters["Key"] != "a folder//é+%/CRC32" || put.RequestTags["a"] != "1" || put.Parameters["Body"] != "" {
		t.Errorf("the upload is logged as %+v", put)
	}

	key, first := "parts", bytes.Repeat([]byte("x"), 5<<20)
	upload := must(client.CreateMultipartUpload(ctx, &s3.CreateMultipartUploadInput{Bucket: bucket, Key: &key, ChecksumAlgorithm: "CRC32"})).UploadId
	var parts []types.CompletedPart
	for i, body := range [][]byte{first, []byte("end")} {
		number := new(int32(i + 1))
		part := must(client.UploadPart(ctx, &s3.UploadPartInput{Bucket: bucket, Key: &key, UploadId: upload, PartNumber: number, Body: bytes.NewReader(body)}))
		parts = append(parts, types.CompletedPart{PartNumber: number, ETag: part.ETag, ChecksumCRC32: part.ChecksumCRC32})
	}
	must(client.CompleteMultipartUpload(ctx, &s3.CompleteMultipartUploadInput{Bucket: bucket, Key: &key, UploadId: upload, MultipartUpload: &types.CompletedMultipartUpload{Parts: parts}}))
	if read(key, nil) != string(first)+"end" {
		t.Error("the object is not its parts")
	}

	chunked := func(checksum string) (int, string) {
		return send(t, "PUT", shared.URL()+"/uploads/chunks", "s3", "3;chunk-signature=0\r\nhel\r\n2\r\nlo\r\n0\r\nx-amz-checksum-crc32:"+checksum+"\r\n\r\n",
			"X-Amz-Content-Sha256", "STREAMING-UNSIGNED-PAYLOAD-TRAILER", "Content-Encoding", "aws-chunked")
	}
	if _, body := chunked("AAAAAA=="); !strings.Contains(body, "BadDigest") {
		t.Errorf("a wrong checksum gets %q", body)
	}
	if status, body := chunked("NhCmhg=="); status != http.StatusOK {
		t.Fatalf("%d %s", status, body)
	}
	presigned := must(s3.NewPresignClient(client).PresignGetObject(ctx, &s3.GetObjectInput{Bucket: bucket, Key: new("chunks")}))
	if _, body := send(t, "GET", presigned.URL, "", ""); body != "hello" {
		t.Errorf("the presigned address has %q", body)
	}
}
