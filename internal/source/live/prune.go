package live

import (
	"reflect"
	"slices"
	"strconv"
	"strings"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/podtriage/podtriage/cluster"
)

// mask says what to do with each field number of a message: nil keeps it, dropped cuts it, and any other mask descends.
type mask struct {
	message reflect.Type
	fields  [64]*mask
}

var dropped = &mask{}

func newMask(kind cluster.Kind) *mask { return &mask{message: reflect.TypeOf(kind.New()).Elem()} }

// drop cuts some fields from each of some parents. Both are lists of Go field paths, and no parent stands for the message itself.
func (m *mask) drop(parents, fields string) *mask {
	for parent := range strings.SplitSeq(parents, " ") {
		for field := range strings.FieldsSeq(fields) {
			steps := stepsOf(parent + "." + field)
			holder := m.descend(steps[:len(steps)-1])
			number, _ := holder.field(steps[len(steps)-1])
			holder.fields[number] = dropped
		}
	}
	return m
}

// keepOnly cuts from a parent all that is not on one of the paths.
func (m *mask) keepOnly(parent, paths string) *mask {
	kept := map[*mask][]int{}
	for path := range strings.FieldsSeq(paths) {
		steps := stepsOf(path)
		for i, step := range steps {
			holder := m.descend(stepsOf(parent)).descend(steps[:i])
			number, _ := holder.field(step)
			kept[holder] = append(kept[holder], number)
		}
	}
	for holder, numbers := range kept {
		for number := range holder.fields {
			if !slices.Contains(numbers, number) {
				holder.fields[number] = dropped
			}
		}
	}
	return m
}

func stepsOf(path string) []string {
	return strings.FieldsFunc(path, func(r rune) bool { return r == '.' })
}

// descend returns the mask of a nested message, making it and those above it.
func (m *mask) descend(steps []string) *mask {
	for _, step := range steps {
		number, message := m.field(step)
		if m.fields[number] == nil {
			m.fields[number] = &mask{message: message}
		}
		m = m.fields[number]
	}
	return m
}

// field returns the protobuf number of a Go field, and its type without pointers and slices.
func (m *mask) field(name string) (number int, message reflect.Type) {
	field, _ := m.message.FieldByName(name)
	// The tag reads like "bytes,7,rep,name=env".
	number, err := strconv.Atoi(strings.Split(field.Tag.Get("protobuf")+",", ",")[1])
	if err != nil {
		panic("no protobuf field " + name + " in " + m.message.Name())
	}
	for message = field.Type; message.Kind() == reflect.Pointer || message.Kind() == reflect.Slice; {
		message = message.Elem()
	}
	return number, message
}

// prune appends the message to out, without the dropped fields.
func (m *mask) prune(out, message []byte) ([]byte, error) {
	for len(message) > 0 {
		number, wireType, size := protowire.ConsumeField(message)
		if size < 0 {
			return nil, protowire.ParseError(size)
		}
		field := message[:size]
		message = message[size:]
		var action *mask
		if int(number) < len(m.fields) {
			action = m.fields[number]
		}
		if action == dropped {
			continue
		}
		if action == nil || wireType != protowire.BytesType {
			out = append(out, field...)
			continue
		}
		_, _, tagSize := protowire.ConsumeTag(field)
		inner, _ := protowire.ConsumeBytes(field[tagSize:])
		// The new length is not known yet, so it gets a padded varint of four bytes, which holds 256 MiB.
		out = append(append(out, field[:tagSize]...), 0, 0, 0, 0)
		start := len(out)
		var err error
		if out, err = action.prune(out, inner); err != nil {
			return nil, err
		}
		length := len(out) - start
		copy(out[start-4:], []byte{byte(length) | 0x80, byte(length>>7) | 0x80, byte(length>>14) | 0x80, byte(length >> 21)})
	}
	return out, nil
}
