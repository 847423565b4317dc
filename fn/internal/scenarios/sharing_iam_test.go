package scenarios

import (
	"fmt"
	"strings"
	"testing"

	"leasehold.dev/leasehold/fn/internal/core/iam"
	"leasehold.dev/leasehold/test/iamsim"
)

// sharedTarget returns something of the owner's, with its tags and its own policy as AWS has them.
func (w *world) sharedTarget(key, suffix, actions string) target {
	o := w.stored[key]
	on := target{arn: o.text("status.atProvider.arn") + suffix, actions: actions, tags: o.object("status.atProvider.tags"), policy: o.text("status.atProvider.policy")}
	if store, isBucket := strings.CutSuffix(key, "/bucket"); isBucket {
		on.tags, on.policy = nil, w.stored[store+"/policy"].text("status.atProvider.policy")
	}
	return on
}

func TestASharedStoreWorksAtItsLevelAndPrefixAndNothingElseDoes(t *testing.T) {
	type row struct{ key, suffix, read, send, write, never string }
	rows := []row{
		{key: "files/bucket", suffix: "/public/a", read: "s3:GetObject", write: "s3:PutObject s3:DeleteObject", never: "s3:DeleteObjectVersion s3:PutObjectAcl"},
		{key: "files/bucket", suffix: "/private/a", never: "s3:GetObject s3:PutObject s3:DeleteObject"},
		{key: "files/bucket", never: "s3:ListBucket s3:PutBucketPolicy s3:DeleteBucket"},
		{key: "table/table", read: "dynamodb:GetItem dynamodb:Scan", write: "dynamodb:PutItem dynamodb:DeleteItem", never: "dynamodb:UpdateTable dynamodb:DeleteTable"},
		{key: "table/table", suffix: "/index/by-x", read: "dynamodb:Query"},
		{key: "jobs/queue", read: "sqs:ReceiveMessage sqs:DeleteMessage", send: "sqs:SendMessage", never: "sqs:PurgeQueue sqs:SetQueueAttributes"},
		{key: "jobs/dead-letter", never: "sqs:ReceiveMessage sqs:SendMessage sqs:StartMessageMoveTask"},
		{key: "news/topic", send: "sns:Publish", never: "sns:Subscribe sns:SetTopicAttributes"},
		{key: "files2/bucket", suffix: "/public/a", never: "s3:GetObject s3:PutObject"},
		{key: "table2/table", never: "dynamodb:GetItem"},
		{key: "jobs2/queue", never: "sqs:ReceiveMessage sqs:SendMessage"},
		{key: "news2/topic", never: "sns:Publish"},
	}
	// The user asks for everything, so that the owner's level alone decides.
	const greedy = `workloads: [{name: all, access: [{datastore: "*", level: readwrite}]}, {name: admin, policies: [mail]}, {name: web, access: [
		{datastore: labels, level: readwrite}, {datastore: rates, level: readwrite}, {datastore: orders, level: readwrite}, {datastore: events, level: readwrite}]}]`
	boundary, s := bootstrapped(t)["boundary"], &simulation{}
	decision := map[bool]iamsim.Decision{true: iamsim.Allowed, false: iamsim.Denied}
	for _, tier := range []string{"standard", "elevated"} {
		h, owner, user := sharing(t, "complianceTier: "+tier)
		user.edit(greedy)
		for _, level := range []string{"read", "readwrite", "send", "none"} {
			var grants []string
			for store, more := range map[string]string{"files": "prefix: public/", "table": "", "jobs": "", "news": ""} {
				if level != "none" && (level != "send" || store == "jobs" || store == "news") {
					grants = append(grants, fmt.Sprintf("{team: alpha, tenant: shop, datastore: %s, level: %s, %s}", store, level, more))
				}
			}
			owner.edit("grants: [" + strings.Join(grants, ", ") + "]")
			h.mustBeReady()
			web := user.asInAWS("web", boundary)
			reads, sends := level == "read" || level == "readwrite", level == "send" || level == "readwrite"
			for _, r := range rows {
				on := func(actions string) target { return owner.sharedTarget("datastore/"+r.key, r.suffix, actions) }
				s.expectOn(decision[reads], web, on(r.read))
				s.expectOn(decision[sends], web, on(r.send))
				s.expectOn(decision[level == "readwrite"], web, on(r.write))
				s.expectOn(iamsim.Denied, web, on(r.never))
				if level == "readwrite" {
					s.expectOn(iamsim.Denied, user.asInAWS("all", boundary), on(r.read+" "+r.send))
					s.expectOn(iamsim.Denied, user.attaching("admin", administrator, boundary), on(r.read+" "+r.send))
				}
			}
			listing := owner.sharedTarget("datastore/files/bucket", "", "s3:ListBucket")
			s.expectOn(decision[reads], with(web, "s3:prefix", "public/a"), listing)
			s.expectOn(iamsim.Denied, with(web, "s3:prefix", "private/"), listing)
			if tier == "elevated" {
				expectKeyUse(s, owner, web, reads, sends, level == "readwrite")
			}
		}
	}
	s.run(t)
}

// expectKeyUse expects that a role uses the owner's key only through the services of its stores.
func expectKeyUse(s *simulation, owner *world, as iamsim.Request, reads, sends, writes bool) {
	decision := map[bool]iamsim.Decision{true: iamsim.Allowed, false: iamsim.Denied}
	expectVia := func(service, action string, allowed bool) {
		s.expectOn(decision[allowed], with(as, "kms:ViaService", service+".us-east-1.amazonaws.com"), owner.sharedTarget("key", "", action))
	}
	expectVia("s3", "kms:Decrypt", reads)
	expectVia("s3", "kms:GenerateDataKey", writes)
	expectVia("dynamodb", "kms:Decrypt", reads)
	expectVia("sqs", "kms:Decrypt", reads || sends)
	expectVia("sqs", "kms:GenerateDataKey", sends)
	expectVia("sns", "kms:GenerateDataKey", sends)
	expectVia("secretsmanager", "kms:Decrypt", false)
	s.expectOn(iamsim.Denied, as, owner.sharedTarget("key", "", "kms:Decrypt kms:PutKeyPolicy"))
}

func TestAPausedOwnersGrantsDoNotReachARoleThatTakesATeamsPolicy(t *testing.T) {
	h, owner, user := sharing(t, "complianceTier: elevated")
	owner.editRecord("bravo", "adoptions: [{tenant: dispatch, resource: datastore/files, externalName: company-ledger}]")
	h.mustBeReady().paused[owner] = true
	boundary, s := bootstrapped(t)["boundary"], &simulation{}
	targets := []target{
		owner.sharedTarget("datastore/files/bucket", "/public/a", "s3:GetObject"), owner.sharedTarget("datastore/table/table", "", "dynamodb:GetItem"),
		owner.sharedTarget("datastore/jobs/queue", "", "sqs:SendMessage"), owner.sharedTarget("datastore/news/topic", "", "sns:Publish"),
	}
	s.expectOn(iamsim.Allowed, user.asInAWS("web", boundary), targets...)

	user.edit("workloads: [{name: web, policies: [mail]}]").mustBeReady()
	admin := user.asInAWS("web", boundary)
	admin.Identity = append(admin.Identity, iam.Document(allowEverywhere("*")))
	s.expectOn(iamsim.Denied, admin, targets...)
	s.run(t)
}

func TestTheOwnersPolicyIsWrittenWithTheCredentialOfTheUsersRoles(t *testing.T) {
	h, owner, user := sharing(t)
	owner.edit("workloads: []").editRecord("dev", "providerConfigs: {identity: null}")
	user.edit("cluster: far")
	h.mustBeReady()
	expect(t, owner.under("grant/alpha/shop/policy/"), "spec.providerConfigRef.name: identity")
}
