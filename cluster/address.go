package cluster

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	core "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/validation"
)

// Address is a host that a container is given, and that may be a Service.
// It comes from a variable or an argument, so a finding names it only as the Service that it matches or just misses.
type Address struct {
	Container string
	// Variable is empty for an address in the command or its arguments.
	Variable string
	Host     string
	// Port is zero if none is given. PortVariable is set if it comes from a variable of its own.
	Port         int32
	PortVariable string
	// Plain means that the variable holds nothing else but Scheme, so that it can be set anew without losing anything.
	Plain bool
	// Scheme is as in "http://".
	Scheme string
}

// Target returns the Service that a host would resolve to from a namespace. It is zero for a host that cannot be one.
// A name of two labels may as well be a public one, so only a Service that exists settles it.
func Target(host, from string) Ref {
	host = strings.TrimSuffix(strings.ToLower(host), ".")
	labels := strings.Split(host, ".")
	svc := slices.Index(labels, "svc")
	switch {
	case svc >= 2:
		// One more label in front names a pod behind the Service.
		labels = labels[svc-2 : svc]
	case len(labels) == 1:
		labels = append(labels, from)
	case len(labels) == 2 && podOrdinal.MatchString(labels[0]) && strings.HasPrefix(labels[1], podOrdinal.ReplaceAllString(labels[0], "")):
		labels = []string{labels[1], from}
	case len(labels) == 3 && podOrdinal.MatchString(labels[0]):
		labels = labels[1:]
	}
	if len(labels) != 2 || labels[0] == "localhost" || validation.IsDNS1035Label(labels[0]) != nil {
		return Ref{}
	}
	return Ref{Namespace: labels[1], Kind: KindService, Name: labels[0]}
}

var (
	podOrdinal = regexp.MustCompile(`-\d+$`)
	hostPort   = regexp.MustCompile(`^([a-zA-Z][a-zA-Z0-9.-]*)(?::(\d{1,5}))?$`)
	plainURL   = regexp.MustCompile(`^([a-z]{2,10}://)?[a-zA-Z][a-zA-Z0-9.-]*(?::\d{1,5})?$`)
	hostTools  = []string{"nslookup", "dig", "ping", "hosts", "nc", "ncat", "telnet", "curl", "wget", "-h", "--host"}
)

var (
	hostKeyEndings = strings.Fields("host hostname hosts addr address addresses server servers endpoint endpoints " +
		"service svc url uri broker brokers upstream backend source")
	notAPeerWords = strings.Fields("pass secret token key no_proxy listen bind advertise allowed public external origin image")
	ownNameKeys   = strings.Fields("service dd_service otel_service hostname")
)

// isHostKey holds for the name of a variable, option or DSN field whose value is a host even with no scheme or port.
func isHostKey(key string) bool {
	key = strings.ToLower(key)
	return slices.ContainsFunc(hostKeyEndings, func(ending string) bool { return strings.HasSuffix(key, ending) })
}

// isNotAPeer holds for the name of one that has a credential, or the program's own address.
func isNotAPeer(key string) bool {
	key = strings.ToLower(key)
	hasWord := slices.ContainsFunc(notAPeerWords, func(word string) bool { return strings.Contains(key, word) })
	return hasWord || slices.Contains(ownNameKeys, key)
}

// maxAddresses bounds what one container can make us keep, and maxValue what we search for them.
const maxAddresses, maxValue = 64, 4096

func addressesOf(c *core.Container) []Address {
	var all []Address
	for _, variable := range c.Env {
		if variable.Value == "" || len(variable.Value) > maxValue || isNotAPeer(variable.Name) {
			continue
		}
		found := addressesIn(variable.Name, variable.Value)
		for i := range found {
			found[i].Variable = name(variable.Name)
		}
		if len(found) == 1 {
			found[0].completeFrom(variable.Value, c.Env)
		}
		all = append(all, found...)
	}
	if line := strings.Join(slices.Concat(c.Command, c.Args), " "); len(line) <= maxValue {
		all = append(all, addressesIn("", line)...)
	}
	all = all[:min(len(all), maxAddresses)]
	for i := range all {
		all[i].Container = name(c.Name)
	}
	return all
}

// completeFrom adds what is known of an address that is the only one in its variable.
func (a *Address) completeFrom(value string, env []core.EnvVar) {
	if match := plainURL.FindStringSubmatch(value); match != nil {
		a.Plain, a.Scheme = true, strings.Clone(match[1])
	}
	stem, isHost := strings.CutSuffix(strings.TrimSuffix(a.Variable, "NAME"), "HOST")
	if a.Port != 0 || !isHost || stem == "" {
		return
	}
	for _, variable := range env {
		if variable.Name == stem+"PORT" && portIn(variable.Value) != 0 {
			a.Port, a.PortVariable = portIn(variable.Value), name(variable.Name)
		}
	}
}

const wordBreaks = " \t\n,;\"'()[]{}|"

// addressesIn reads a value, or a command line, word by word. The key is the name that the value goes by.
func addressesIn(key, text string) []Address {
	// Most values are one plain word, which only its key can make a host.
	if !strings.ContainsAny(text, ":.="+wordBreaks) && !isHostKey(key) {
		return nil
	}
	var found []Address
	words := strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(wordBreaks, r) })
	// A sentence is no list of hosts, whatever its variable is called.
	isList := isHostKey(key) && !strings.Contains(strings.ReplaceAll(text, ", ", ","), " ")
	afterTool := false
	for i, word := range words {
		expected := isList || afterTool
		if field, value, isField := strings.Cut(word, "="); isField && !strings.Contains(field, "://") {
			word, expected = value, isHostKey(field)
			if isNotAPeer(field) {
				continue
			}
		}
		address, isAddress := parseAddress(word, expected)
		if isAddress && address.Port == 0 && afterTool && i+1 < len(words) {
			address.Port = portIn(words[i+1])
		}
		if isAddress && !slices.Contains(found, address) {
			found = append(found, address)
		}
		isOption := strings.HasPrefix(word, "-") || portIn(word) != 0
		afterTool = slices.Contains(hostTools, word) || (afterTool && isOption) || (strings.HasPrefix(word, "--") && isHostKey(word))
	}
	return found
}

// parseAddress takes a bare name for a host only where one is expected.
func parseAddress(word string, expected bool) (Address, bool) {
	if _, rest, isURL := strings.Cut(word, "://"); isURL {
		// A password can hold a slash, so the credentials go first.
		word, expected = strings.TrimPrefix(rest[strings.LastIndex(rest, "@")+1:], "/"), true
		if strings.HasPrefix(rest, "/") && !strings.Contains(word, ":") {
			return Address{}, false // A file, as in unix:///run/app.
		}
	}
	if end := strings.IndexAny(word, "/?"); end >= 0 {
		word = word[:end]
	}
	if !expected && !strings.ContainsAny(word, ":.") {
		return Address{}, false
	}
	match := hostPort.FindStringSubmatch(word)
	if match == nil || len(word) > maxName || Target(match[1], "any") == (Ref{}) {
		return Address{}, false
	}
	address := Address{Host: strings.Clone(strings.ToLower(match[1])), Port: portIn(match[2])}
	// In user:1234@host, and in an image's name:1, the number is no port.
	const lowestPort = 20
	return address, expected || address.Port >= lowestPort || strings.Contains(address.Host, ".svc")
}

// portIn returns zero for a text that is not a port number.
func portIn(text string) int32 {
	// Most texts are none, and the error for them would be garbage.
	if text == "" || text[0] < '0' || text[0] > '9' {
		return 0
	}
	port, err := strconv.ParseUint(text, 10, 16)
	if err != nil {
		return 0
	}
	return int32(port)
}

// Quote is the host and port, which only the CLI may show.
func (a Address) Quote() Message {
	if a.Port == 0 {
		return WorkloadMessage(a.Host)
	}
	return WorkloadMessage(a.Host + ":" + strconv.Itoa(int(a.Port)))
}

var calledHost = regexp.MustCompile(`https://([a-z0-9-]+\.[a-z0-9-]+\.svc)\b`)

// CalledService returns the Service in the URL of a webhook that the API server could not call, or a zero Ref.
// It is for looking the Service up, and not for showing.
func (m Message) CalledService() Ref {
	match := calledHost.FindStringSubmatch(m.text)
	if match == nil {
		return Ref{}
	}
	return Target(match[1], "")
}
