package main

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"
)

const address = "127.0.0.1:9100"

// process is a running exporter, measured from outside through /proc.
type process struct {
	*exec.Cmd
	// ready is the time from its start until it could serve the whole cluster.
	ready time.Duration
}

func start(program string, args ...string) *process {
	p := &process{Cmd: exec.Command(program, args...)}
	p.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	if *verbose {
		p.Stderr = os.Stderr
	}
	check(p.Start())
	// If memory runs out, this is what should die.
	check(os.WriteFile(p.proc("oom_score_adj"), []byte("1000"), 0))
	return p
}

func startPodtriage(flags ...string) *process {
	p := start("bin/podtriage", append([]string{"serve", "--read-logs", "--log.level=debug", "--web.listen-address=" + address}, flags...)...)
	p.ready = await("podtriage to be ready", func() bool { return get(address+"/-/ready", io.Discard) == nil })
	return p
}

func (p *process) stop() {
	check(p.Process.Kill())
	_ = p.Wait() // It was killed.
}

func (p *process) proc(file string) string { return fmt.Sprintf("/proc/%d/%s", p.Process.Pid, file) }

func (p *process) cpu() (total time.Duration) {
	for _, file := range must(filepath.Glob(p.proc("task/*/schedstat"))) {
		if text, err := os.ReadFile(file); err == nil {
			total += time.Duration(must(strconv.ParseInt(strings.Fields(string(text))[0], 10, 64)))
		}
	}
	return total
}

// peakMiB is zero once the process has exited.
func (p *process) peakMiB() int {
	status, _ := os.ReadFile(p.proc("status"))
	_, after, running := strings.Cut(string(status), "VmHWM:")
	if !running {
		return 0
	}
	return must(strconv.Atoi(strings.Fields(after)[0])) / 1024
}

// awaitIdle returns how long the process stayed busy, which is all that can be known of one with no ready signal.
func (p *process) awaitIdle() time.Duration {
	began := time.Now()
	busy := began
	for time.Since(busy) < period(8*time.Second) {
		before := p.cpu()
		if time.Sleep(250 * time.Millisecond); p.cpu()-before > 20*time.Millisecond {
			busy = time.Now()
		}
	}
	return busy.Sub(began)
}

func period(full time.Duration) time.Duration {
	if *quick {
		return full / 8
	}
	return full
}

// plain neither asks for compression nor undoes it.
var plain = &http.Client{Transport: &http.Transport{DisableCompression: true}}

func get(url string, into io.Writer, header ...string) error {
	request := must(http.NewRequest(http.MethodGet, "http://"+url, nil))
	for pair := range slices.Chunk(header, 2) {
		request.Header.Set(pair[0], pair[1])
	}
	response, err := plain.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if _, err := io.Copy(into, response.Body); err != nil || response.StatusCode == http.StatusOK {
		return err
	}
	return fmt.Errorf("GET %s: %s", url, response.Status)
}

func timed(do func()) time.Duration {
	began := time.Now()
	do()
	return time.Since(began).Round(100 * time.Microsecond)
}

func median(runs int, do func()) time.Duration {
	times := make([]time.Duration, runs)
	for i := range times {
		times[i] = timed(do)
	}
	slices.Sort(times)
	return times[runs/2]
}

// scrape offers gzip, as Prometheus does.
func scrape() { check(get(address+"/metrics", io.Discard, "Accept-Encoding", "gzip")) }

// metrics is the text of one scrape.
type metrics struct{ bytes.Buffer }

func fetchMetrics() *metrics {
	var m metrics
	check(get(address+"/metrics", &m))
	return &m
}

// count returns the number of series that hold all the parts.
func (m *metrics) count(parts ...string) (series int) {
	for line := range bytes.Lines(m.Bytes()) {
		if line[0] != '#' && !slices.ContainsFunc(parts, func(part string) bool { return !bytes.Contains(line, []byte(part)) }) {
			series++
		}
	}
	return series
}
