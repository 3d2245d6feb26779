package dump

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"iter"
	"regexp"
	"slices"

	"github.com/podtriage/podtriage/classify/logged"
	"github.com/podtriage/podtriage/cluster"
)

// The lines between which `kubectl cluster-info dump` prints a log.
var (
	logsBegin  = []byte("==== START logs for ")
	logsHeader = regexp.MustCompile(`^==== START (logs for container (\S+) of pod ([^\s/]+)/(\S+) ====)`)
)

// containerLog is the end of one container's log.
type containerLog struct {
	cluster.DumpedLog
	tail []byte
	// lines counts those of its block, after the first.
	lines int
}

// readLogBlock reads on from a block's first line to its last, holding no more than the end of the log.
func readLogBlock(header []byte, input *bufio.Reader) (*containerLog, error) {
	log, footer := &containerLog{}, []byte("====")
	if match := logsHeader.FindSubmatch(header); match != nil {
		log.Container, log.Namespace, log.Pod = string(match[2]), string(match[3]), string(match[4])
		footer = slices.Concat([]byte("==== END "), match[1])
	}
	for {
		line, err := input.ReadSlice('\n')
		log.tail = append(log.tail, line...)
		if err == nil {
			log.lines++
		}
		// The log's last line may lack a newline.
		if text, ended := bytes.CutSuffix(bytes.TrimRight(log.tail, "\r\n"), footer); ended {
			log.tail = text
			return log, nil
		}
		if errors.Is(err, io.EOF) {
			return nil, errCutOff
		}
		if err != nil && !errors.Is(err, bufio.ErrBufferFull) {
			return nil, err
		}
		// What stays is more than an output holds, so the line that is cut here is dropped there.
		if len(log.tail) > 4*cluster.MaxOutput {
			log.tail = append(log.tail[:0], log.tail[len(log.tail)-2*cluster.MaxOutput:]...)
		}
	}
}

// emitLogBlock returns how many lines it has read.
func emitLogBlock(header []byte, input *bufio.Reader, emit emitter) (lines int, err error) {
	log, err := readLogBlock(header, input)
	if err != nil {
		return 0, err
	}
	return log.lines, emit(piece{log: log})
}

// Tools write these in place of a log that they could not get.
var notALog = regexp.MustCompile(`^(Request log error: |unable to retrieve container logs for |Error from server)`)

// putLog parses a log only if its container is in trouble.
func (r *Reader) putLog(log *containerLog) {
	if r.State.NeedsLog(log.DumpedLog) && !notALog.Match(log.tail) {
		r.State.PutDumpedLog(log.DumpedLog, logged.Parse(string(log.tail)))
	}
}

// logBlocks stops at a block that is cut off, whose end would pass for the program's last words.
func logBlocks(input *bufio.Reader) iter.Seq[*containerLog] {
	return func(yield func(*containerLog) bool) {
		for {
			header, err := input.ReadSlice('\n')
			if err != nil || !bytes.HasPrefix(header, logsBegin) {
				return
			}
			log, err := readLogBlock(header, input)
			if err != nil || !yield(log) {
				return
			}
		}
	}
}
