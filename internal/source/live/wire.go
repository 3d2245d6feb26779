package live

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"

	"google.golang.org/protobuf/encoding/protowire"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	meta "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/podtriage/podtriage/cluster"
)

// maxMessage is far above what etcd stores, and keeps a broken stream from taking all memory.
const maxMessage = 32 << 20

// readSize is that of a TLS record, which is the most that one read gives.
const readSize = 16 << 10

var (
	protobufMagic  = []byte("k8s\x00")
	errNotProtobuf = errors.New("the reply is not Kubernetes protobuf: " + checkAddress)
)

// decoder reads one kind's lists and watches, holding one object at a time. It is for one goroutine.
type decoder struct {
	objectDecoder
	message  []byte
	event    meta.WatchEvent
	envelope runtime.Unknown
}

func (c *Client) decoder(kind cluster.Kind) *decoder {
	return &decoder{objectDecoder: objectDecoder{kind: kind, masks: masksByKind()[kind.Name], compactor: c.compactor}}
}

func (d *decoder) readMessage(from io.Reader, size uint64) error {
	if size > maxMessage {
		return errNotProtobuf
	}
	d.message = slices.Grow(d.message[:0], int(size))[:size]
	_, err := io.ReadFull(from, d.message)
	return err
}

// Field numbers: the payload of a runtime.Unknown, and the two fields of every list.
const (
	payloadField  = 2
	listMetaField = 1
)

// list streams one page. Its metadata comes first.
func (d *decoder) list(body io.Reader, begin func(meta.ListMeta), item func(cluster.Record)) error {
	input := bufio.NewReaderSize(body, readSize)
	if magic, _ := input.Peek(len(protobufMagic)); !bytes.Equal(magic, protobufMagic) {
		return errNotProtobuf
	}
	_, _ = input.Discard(len(protobufMagic)) // Peek has buffered it.
	var left uint64
	for {
		number, size, _, err := readHeader(input)
		if err != nil {
			return err
		}
		left = size
		if number == payloadField {
			break
		}
		if err := d.readMessage(input, size); err != nil {
			return err
		}
	}
	for begun := false; left > 0; {
		number, size, headerSize, err := readHeader(input)
		if err == nil {
			err = d.readMessage(input, size)
		}
		if err != nil || size+headerSize > left {
			return errors.Join(io.ErrUnexpectedEOF, err)
		}
		if left -= size + headerSize; number == listMetaField {
			var list meta.ListMeta
			if err := list.Unmarshal(d.message); err != nil || begun {
				return cmp.Or(err, errNotProtobuf)
			}
			begun = true
			begin(list)
			continue
		}
		record, _, err := d.decode(d.message)
		if err != nil {
			return err
		}
		item(record)
	}
	_, err := io.Copy(io.Discard, input)
	return err
}

// readHeader reads the tag and length of a length-delimited field.
func readHeader(input *bufio.Reader) (number protowire.Number, size, headerSize uint64, err error) {
	tag, err := binary.ReadUvarint(input)
	if err == nil {
		size, err = binary.ReadUvarint(input)
	}
	number, _ = protowire.DecodeTag(tag)
	return number, size, uint64(protowire.SizeVarint(tag) + protowire.SizeVarint(size)), err
}

type watchEvent struct {
	change  watch.EventType
	record  cluster.Record
	version string
}

// next reads one watch event. It returns io.EOF when the server ends the watch.
func (d *decoder) next(input io.Reader) (watchEvent, error) {
	if err := d.readMessage(input, 4); err != nil {
		return watchEvent{}, err
	}
	err := d.readMessage(input, uint64(binary.BigEndian.Uint32(d.message)))
	if errors.Is(err, io.EOF) {
		err = io.ErrUnexpectedEOF // It is no clean end once an event has begun.
	}
	if err != nil {
		return watchEvent{}, fmt.Errorf("reading a watch event: %w", err)
	}
	if err := d.event.Unmarshal(d.message); err != nil {
		return watchEvent{}, err
	}
	wrapped, isProtobuf := bytes.CutPrefix(d.event.Object.Raw, protobufMagic)
	if !isProtobuf {
		return watchEvent{}, errNotProtobuf
	}
	if err := d.envelope.Unmarshal(wrapped); err != nil {
		return watchEvent{}, err
	}
	if watch.EventType(d.event.Type) == watch.Error {
		failure := &apierrors.StatusError{}
		return watchEvent{}, errors.Join(failure.ErrStatus.Unmarshal(d.envelope.Raw), failure)
	}
	record, version, err := d.decode(d.envelope.Raw)
	return watchEvent{watch.EventType(d.event.Type), record, version}, err
}
