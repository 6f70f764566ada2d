package policy

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"reflect"
	"slices"

	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/interpreter"

	"github.com/topicgate/topicgate/internal/core/cluster"
	"github.com/topicgate/topicgate/internal/core/topicconfig"
)

const variable = "topic"

var (
	topicType = types.NewObjectType("Topic")
	textMap   = types.NewMapType(types.StringType, types.StringType)
)

// subject is the topic as an expression sees it. Fields are worked out only when they are read.
type subject struct {
	cluster.Topic
	inForce       map[string]string
	missedConfigs bool  // an expression asked for configs that are unknown
	untestable    error // why has() had no answer, which it cannot tell CEL
}

func (s *subject) ResolveName(name string) (any, bool) { return s, name == variable }
func (s *subject) Parent() interpreter.Activation      { return nil }

type field struct {
	kind *types.Type
	read func(*subject) (any, error)
}

var fields = map[string]field{
	"name":               known(types.StringType, func(s *subject) any { return s.Name }),
	"kind":               known(types.StringType, func(s *subject) any { return string(cmp.Or(s.Class.Kind, cluster.Application)) }),
	"special":            known(types.BoolType, func(s *subject) any { return s.Class.Kind.Special() }),
	"partitions":         known(types.IntType, func(s *subject) any { return int64(len(s.Partitions)) }),
	"replication_factor": known(types.IntType, func(s *subject) any { return int64(s.ReplicationFactor()) }),
	"owner":              known(types.StringType, func(s *subject) any { return s.Owner() }),
	"team":               known(types.StringType, func(s *subject) any { return s.Team }),
	"description":        known(types.StringType, func(s *subject) any { return s.Metadata.Description }),
	"labels":             known(textMap, func(s *subject) any { return orEmpty(s.Metadata.Labels) }),
	"configs":            {textMap, (*subject).configs},
	"own_configs":        {textMap, func(s *subject) (any, error) { return orEmpty(s.Configs.Overrides), s.needConfigs() }},
	"retention_ms":       limit("retention.ms"),
	"retention_bytes":    limit("retention.bytes"),
	"cleanup_policy": {types.NewListType(types.StringType), func(s *subject) (any, error) {
		value, err := s.config("cleanup.policy")
		return topicconfig.List(value), err
	}},
}

var fieldNames = slices.Sorted(maps.Keys(fields))

func known(kind *types.Type, read func(*subject) any) field {
	return field{kind, func(s *subject) (any, error) { return read(s), nil }}
}

// limit reads "unlimited" as the largest number, so that -1 does not slip under a cap.
func limit(key string) field {
	return field{types.IntType, func(s *subject) (any, error) {
		value, err := s.config(key)
		if err != nil {
			return nil, err
		}
		number, ok := topicconfig.Int(value)
		if !ok {
			return nil, fmt.Errorf("%s is not a number", key)
		}
		if number < 0 {
			number = math.MaxInt64
		}
		return number, nil
	}}
}

func orEmpty(values map[string]string) map[string]string {
	if values == nil {
		return map[string]string{}
	}
	return values
}

func (s *subject) needConfigs() error {
	if s.Configs.Unknown == "" {
		return nil
	}
	s.missedConfigs = true
	return fmt.Errorf("its configs cannot be read: %s", s.Configs.Unknown)
}

func (s *subject) config(key string) (string, error) {
	value, ok := s.Configs.Value(key)
	if err := s.needConfigs(); err != nil || ok {
		return value, err
	}
	return "", fmt.Errorf("its %s is not known", key)
}

func (s *subject) configs() (any, error) {
	if s.inForce == nil {
		s.inForce = make(map[string]string, len(s.Configs.Inherited)+len(s.Configs.Overrides))
		for key, setting := range s.Configs.Inherited {
			if !setting.Hidden {
				s.inForce[key] = setting.Value
			}
		}
		maps.Copy(s.inForce, s.Configs.Overrides)
	}
	return s.inForce, s.needConfigs()
}

// provider tells CEL the fields of a topic, so that it checks their types when it compiles.
type provider struct{ types.Provider }

func (p provider) FindStructType(name string) (*types.Type, bool) {
	if name == topicType.TypeName() {
		return types.NewTypeTypeWithParam(topicType), true
	}
	return p.Provider.FindStructType(name)
}

func (p provider) FindStructFieldType(typeName, name string) (*types.FieldType, bool) {
	f, ok := fields[name]
	if !ok || typeName != topicType.TypeName() {
		return p.Provider.FindStructFieldType(typeName, name)
	}
	read := func(target any) (any, error) {
		s, ok := target.(*subject)
		if !ok {
			return nil, fmt.Errorf("only %s has the field %s", variable, name)
		}
		return f.read(s)
	}
	return &types.FieldType{
		Type:    f.kind,
		GetFrom: read,
		IsSet: func(target any) bool {
			value, err := read(target)
			if s, ok := target.(*subject); ok && err != nil {
				s.untestable = err
			}
			return err == nil && !isEmpty(reflect.ValueOf(value))
		},
	}, true
}

func isEmpty(value reflect.Value) bool {
	if kind := value.Kind(); kind == reflect.Map || kind == reflect.Slice {
		return value.Len() == 0
	}
	return value.IsZero()
}
