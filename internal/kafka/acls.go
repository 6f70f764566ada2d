package kafka

import (
	"context"
	"slices"
	"strconv"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/topicgate/topicgate/internal/core/acl"
)

// The controller compares each entry to delete with every entry of the cluster, and meanwhile answers nothing else.
// A request for thousands would keep the brokers' heartbeats waiting until their sessions run out.
const deletesPerRequest = 100

// codes holds names in the order of Kafka's codes for them.
type codes[T ~string] struct {
	first int8
	names []T
}

var (
	aclTypes       = codes[acl.ResourceType]{2, acl.ResourceTypes}
	aclPatterns    = codes[acl.Pattern]{3, []acl.Pattern{acl.Literal, acl.Prefixed}}
	aclOperations  = codes[acl.Operation]{2, acl.Operations}
	aclPermissions = codes[acl.Permission]{2, []acl.Permission{acl.Deny, acl.Allow}}
)

// name keeps a code of a later Kafka as its number: such an entry still closes its resource.
func (c codes[T]) name(code int8) T {
	if i := int(code - c.first); i >= 0 && i < len(c.names) {
		return c.names[i]
	}
	return T("code_" + strconv.Itoa(int(code)))
}

func (c codes[T]) has(name T) bool { return slices.Contains(c.names, name) }

func (c codes[T]) code(name T) int8 { return c.first + int8(slices.Index(c.names, name)) }

// ACLs reads all the entries as one broker enforces them, with one request.
// Its error matches acl.ErrNoAuthorizer if the broker enforces none.
func (c *Client) ACLs(ctx context.Context, broker int32) (*acl.Set, error) {
	request := kmsg.NewPtrDescribeACLsRequest()
	request.ResourceType = kmsg.ACLResourceTypeAny
	request.ResourcePatternType = kmsg.ACLResourcePatternTypeAny
	return c.describeACLs(ctx, broker, request)
}

// TopicACLs is ACLs for the entries that cover one topic: its own, those on its prefixes, and those on every topic.
func (c *Client) TopicACLs(ctx context.Context, topic string) (*acl.Set, error) {
	request := kmsg.NewPtrDescribeACLsRequest()
	request.ResourceType = kmsg.ACLResourceTypeTopic
	request.ResourceName = &topic
	request.ResourcePatternType = kmsg.ACLResourcePatternTypeMatch
	return c.describeACLs(ctx, AnyBroker, request)
}

func (c *Client) describeACLs(ctx context.Context, broker int32, request *kmsg.DescribeACLsRequest) (*acl.Set, error) {
	request.Operation = kmsg.ACLOperationAny
	request.PermissionType = kmsg.ACLPermissionTypeAny
	response, err := as[*kmsg.DescribeACLsResponse](c.ask(ctx, broker, request))
	switch {
	case err != nil:
		return nil, err
	case response.ErrorCode == kerr.SecurityDisabled.Code:
		return nil, acl.ErrNoAuthorizer
	case response.ErrorCode != 0:
		return nil, errorFor(response.ErrorCode, response.ErrorMessage)
	}
	count := 0
	for _, r := range response.Resources {
		count += len(r.ACLs)
	}
	entries := make([]acl.Entry, 0, count)
	for _, r := range response.Resources {
		resource := acl.Resource{
			Type:    aclTypes.name(int8(r.ResourceType)),
			Name:    r.ResourceName,
			Pattern: aclPatterns.name(int8(r.ResourcePatternType)),
		}
		for _, e := range r.ACLs {
			entries = append(entries, acl.Entry{
				Resource:   resource,
				Principal:  e.Principal,
				Host:       e.Host,
				Operation:  aclOperations.name(int8(e.Operation)),
				Permission: aclPermissions.name(int8(e.PermissionType)),
			})
		}
	}
	return acl.NewSet(entries), nil
}

// ValidateACLs returns a refusal if the principal may not change ACLs. Kafka has no dry run for that.
// Where the brokers do not tell, it returns none, and Kafka still refuses the write itself.
func (c *Client) ValidateACLs(ctx context.Context) error {
	operations, err := c.clusterOperations(ctx)
	if err != nil {
		return err
	}
	if alter := (Scope{anyName: operations}).Right("Alter"); alter.Known && !alter.AnyName {
		return asVerdict(needsAlter.errorFor(kerr.ClusterAuthorizationFailed.Code, nil))
	}
	return nil
}

// CreateACLs returns one answer for each list. The entries of a list go in one request, which the controller
// commits as a whole. An entry that exists is no error.
func (w *Writer) CreateACLs(ctx context.Context, lists [][]acl.Entry) []error {
	return w.writeACLs(ctx, lists, recordsPerRequest, creationRequest, func(response kmsg.Response) (answers []error) {
		for _, result := range response.(*kmsg.CreateACLsResponse).Results {
			answers = append(answers, needsAlter.errorFor(result.ErrorCode, result.ErrorMessage))
		}
		return answers
	})
}

// DeleteACLs is CreateACLs for removing. An entry that is gone is no error.
func (w *Writer) DeleteACLs(ctx context.Context, lists [][]acl.Entry) []error {
	return w.writeACLs(ctx, lists, deletesPerRequest, deletionRequest, func(response kmsg.Response) (answers []error) {
		for _, result := range response.(*kmsg.DeleteACLsResponse).Results {
			answer := needsAlter.errorFor(result.ErrorCode, result.ErrorMessage)
			for _, matched := range result.MatchingACLs {
				if answer == nil {
					answer = needsAlter.errorFor(matched.ErrorCode, matched.ErrorMessage)
				}
			}
			answers = append(answers, answer)
		}
		return answers
	})
}

// writeACLs sends the lists in their order, with at most so many entries in a request, but for a longer list.
// answersIn gives one answer for each entry of a request.
func (w *Writer) writeACLs(ctx context.Context, lists [][]acl.Entry, most int, request func([]acl.Entry) kmsg.Request, answersIn func(kmsg.Response) []error) []error {
	var places []int
	for i, list := range lists {
		if len(list) > 0 {
			places = append(places, i)
		}
	}
	failed := mutation[int]{
		topic:   strconv.Itoa,
		records: func(place int) int { return len(lists[place]) },
		most:    most,
		check:   func(place int) error { return checkEntries(lists[place]) },
		request: func(places []int, _ bool) kmsg.Request {
			var entries []acl.Entry
			for _, place := range places {
				entries = append(entries, lists[place]...)
			}
			return request(entries)
		},
		results: func(places []int, response kmsg.Response) map[string]error {
			results, answers := map[string]error{}, answersIn(response)
			for _, place := range places {
				count := len(lists[place])
				if len(answers) < count {
					break
				}
				results[strconv.Itoa(place)] = answerToAll(answers[:count])
				answers = answers[count:]
			}
			return results
		},
	}.run(ctx, w.client, places, apply)
	answers := make([]error, len(lists))
	for i := range lists {
		answers[i] = failed[strconv.Itoa(i)]
	}
	return answers
}

// answerToAll passes a refusal on only if it holds for every entry, since it promises that nothing was written.
func answerToAll(answers []error) error {
	failed := slices.IndexFunc(answers, func(answer error) bool { return answer != nil })
	switch {
	case failed < 0:
		return nil
	case slices.Contains(answers, nil):
		return leftOpen("it was done for some of the entries", answers[failed])
	}
	return answers[failed]
}

// checkEntries keeps a name that has no code from becoming Kafka's ANY or MATCH, which in a delete take more than one entry.
func checkEntries(entries []acl.Entry) error {
	for _, e := range entries {
		if !aclTypes.has(e.Type) || !aclPatterns.has(e.Pattern) || !aclOperations.has(e.Operation) || !aclPermissions.has(e.Permission) {
			return invalid("Topicgate cannot write the entry %q", e)
		}
	}
	return nil
}

func creationRequest(entries []acl.Entry) kmsg.Request {
	request := kmsg.NewPtrCreateACLsRequest()
	for _, e := range entries {
		request.Creations = append(request.Creations, kmsg.CreateACLsRequestCreation{
			ResourceType:        kmsg.ACLResourceType(aclTypes.code(e.Type)),
			ResourceName:        e.Name,
			ResourcePatternType: kmsg.ACLResourcePatternType(aclPatterns.code(e.Pattern)),
			Principal:           e.Principal,
			Host:                e.Host,
			Operation:           kmsg.ACLOperation(aclOperations.code(e.Operation)),
			PermissionType:      kmsg.ACLPermissionType(aclPermissions.code(e.Permission)),
		})
	}
	return request
}

// deletionRequest gives each filter all seven fields, so that it matches that one entry and no other.
func deletionRequest(entries []acl.Entry) kmsg.Request {
	request := kmsg.NewPtrDeleteACLsRequest()
	for _, e := range entries {
		request.Filters = append(request.Filters, kmsg.DeleteACLsRequestFilter{
			ResourceType:        kmsg.ACLResourceType(aclTypes.code(e.Type)),
			ResourceName:        &e.Name,
			ResourcePatternType: kmsg.ACLResourcePatternType(aclPatterns.code(e.Pattern)),
			Principal:           &e.Principal,
			Host:                &e.Host,
			Operation:           kmsg.ACLOperation(aclOperations.code(e.Operation)),
			PermissionType:      kmsg.ACLPermissionType(aclPermissions.code(e.Permission)),
		})
	}
	return request
}
