package logged_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/podtriage/podtriage/classify/logged"
	"github.com/podtriage/podtriage/cluster"
)

// BenchmarkParse times all that is done with a log of 200 lines: both readings, the masking, and the choice of lines.
func BenchmarkParse(b *testing.B) {
	const crash = "Exception in thread \"main\" org.postgresql.util.PSQLException: Connection to db:5432 refused.\n" +
		"\tat org.postgresql.Driver.connect(Driver.java:297)\nCaused by: java.net.ConnectException: Connection refused\n"
	for _, each := range []struct{ name, format string }{
		{"text", "2027-01-02T10:00:00.000Z  INFO 1 --- [main] com.example.Orders : order %d accepted in 12 ms\n"},
		{"JSON", `{"time":"2027-01-02T10:00:00Z","level":"info","msg":"order accepted","id":%d,"path":"/orders"}` + "\n"},
		{"errors", "2027-01-02T10:00:00.000Z ERROR 1 --- [main] com.example.Orders : order %d was not what it seemed\n"},
		{"bare lines", "order %d of the morning batch holds three pears\n"},
	} {
		var lines strings.Builder
		for i := range 197 {
			fmt.Fprintf(&lines, each.format, i)
		}
		for name, log := range map[string]string{"no crash": lines.String(), "crash": lines.String() + crash} {
			b.Run(each.name+", "+name, func(b *testing.B) {
				for b.Loop() {
					logged.Parse(log)
				}
			})
		}
	}
}

// BenchmarkHostile shows that the work is linear: the speed of each text must not fall as it grows tenfold, and again.
// Past cluster.MaxOutput, only the end is read.
func BenchmarkHostile(b *testing.B) {
	const thrown = "java.lang.IllegalStateException: no\n"
	for _, each := range []struct{ name, start, unit string }{
		{"one word", "ERROR ", "a"},
		{"one type", "  ", "ConnectionRefusedError"},
		{"half a phrase", thrown, "no host "},
		{"half a credential", "ERROR ", "password token mysql -u a@ "},
		{"many credentials", "ERROR ", "postgres://app:s3cr3t-pw@db "},
		{"a deep trace", thrown, "\tat com.example.Orders.total(Orders.java:12)\n"},
		{"a long chain", thrown, "Caused by: java.io.IOException: no\n"},
		{"a deep traceback", "Traceback (most recent call last):\n", "  File \"a.py\", line 1, in f\n    f()\n"},
		{"nested JSON", `{"level":"error",`, `"msg":{`},
	} {
		for _, size := range []int{cluster.MaxOutput / 100, cluster.MaxOutput / 10, cluster.MaxOutput} {
			log := each.start + strings.Repeat(each.unit, (size-len(each.start))/len(each.unit))
			b.Run(fmt.Sprintf("%s/%dKiB", each.name, size>>10), func(b *testing.B) {
				b.SetBytes(int64(len(log)))
				for b.Loop() {
					logged.Parse(log)
				}
			})
		}
	}
}
