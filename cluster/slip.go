package cluster

import (
	"path"
	"regexp"
	"slices"
	"strings"

	core "k8s.io/api/core/v1"
)

// Slip is a well-known mistake in a container's command or variables. Nothing of their text is kept.
// Healthy containers have them too, so one only ever explains a failure.
type Slip struct {
	Container string
	Kind      SlipKind
	// Variable is the one that is not expanded, if the spec declares it.
	Variable string
}

// SlipKind tells the mistakes apart.
type SlipKind int

// The kinds.
const (
	// SplitScript is sh -c with items after its script, which the script does not read.
	SplitScript SlipKind = iota
	// JoinedOption is an option and its value in one item, with a space between them.
	JoinedOption
	// Backgrounded is a script whose last command returns while its server runs on.
	Backgrounded
	// LateVariable is a $(NAME) in a variable that is listed before NAME.
	LateVariable
	// CallsLoopback is a command that names the pod's own loopback address.
	CallsLoopback
	// LivenessVariable and the next two are a variable in an exec probe that does not get its value.
	LivenessVariable
	ReadinessVariable
	StartupVariable
)

var (
	shells          = []string{"sh", "bash", "ash", "dash", "zsh"}
	scriptOption    = regexp.MustCompile(`^-[a-z]*c[a-z]*$`)
	readsParameters = regexp.MustCompile(`\$\{?[0-9@*]`)
	joinedOption    = regexp.MustCompile(`^--?[a-zA-Z][\w.-]* +\S`)
	returnsAtOnce   = regexp.MustCompile(`(?:[^&]&|\bservice \S+ start|/etc/init\.d/\S+ start)[;\s]*$`)
	kubeletVariable = regexp.MustCompile(`(?:^|[^$])\$\((\w+)\)`)
	shellVariable   = regexp.MustCompile(`\$\{?([A-Z_][A-Z0-9_]+)`)
	loopback        = regexp.MustCompile(`\b(?:localhost|127\.0\.0\.1)\b`)
)

// These look for a fixed text first, since the patterns would take a tenth of the time to read a cluster.
func isBackgrounded(script string) bool {
	end := strings.TrimRight(script, "; \t\n\f\r")
	return (strings.HasSuffix(end, "&") || strings.HasSuffix(end, " start")) && returnsAtOnce.MatchString(script)
}

func namesLoopback(item string) bool {
	return (strings.Contains(item, "localhost") || strings.Contains(item, "127.0.0.1")) && loopback.MatchString(item)
}

func slipsOf(c *core.Container) (slips []Slip) {
	add := func(kind SlipKind, variable string) {
		slips = append(slips, Slip{name(c.Name), kind, name(variable)})
	}
	items := slices.Concat(c.Command, c.Args)
	script, rest := scriptOf(items)
	if len(rest) > 0 && !readsParameters.MatchString(script) {
		add(SplitScript, "")
	}
	if isBackgrounded(script) {
		add(Backgrounded, "")
	}
	if script == "" && hasJoinedOption(items) {
		add(JoinedOption, "")
	}
	if slices.ContainsFunc(items, namesLoopback) {
		add(CallsLoopback, "")
	}
	if variable := lateVariable(c); variable != "" {
		add(LateVariable, variable)
	}
	kinds := []SlipKind{LivenessVariable, ReadinessVariable, StartupVariable}
	for i, probe := range []*core.Probe{c.LivenessProbe, c.ReadinessProbe, c.StartupProbe} {
		if variable := lostInProbe(probe, c.Env); variable != "" {
			add(kinds[i], variable)
		}
	}
	return slips
}

// scriptOf returns what a shell is told to run, and the items after that. Both are empty for another program.
func scriptOf(items []string) (script string, rest []string) {
	if len(items) < 3 || !slices.Contains(shells, path.Base(items[0])) || !scriptOption.MatchString(items[1]) {
		return "", nil
	}
	// More of the shell's options may follow, and then it is not plain which item is the script.
	if strings.HasPrefix(items[2], "-") {
		return "", nil
	}
	return items[2], items[3:]
}

func hasJoinedOption(items []string) bool {
	isValue := false
	for _, item := range items {
		if !isValue && joinedOption.MatchString(item) {
			return true
		}
		isValue = strings.HasPrefix(item, "-") && !strings.Contains(item, "=")
	}
	return false
}

func lateVariable(c *core.Container) string {
	// Imported variables come first, and may be any.
	if len(c.EnvFrom) > 0 {
		return ""
	}
	var positions map[string]int
	for i, variable := range c.Env {
		if !strings.Contains(variable.Value, "$(") {
			continue
		}
		for _, match := range kubeletVariable.FindAllStringSubmatch(variable.Value, maxAddresses) {
			if positions == nil {
				positions = firstPositions(c.Env)
			}
			if positions[match[1]] > i {
				return match[1]
			}
		}
	}
	return ""
}

func firstPositions(env []core.EnvVar) map[string]int {
	positions := make(map[string]int, len(env))
	for i, variable := range slices.Backward(env) {
		positions[variable.Name] = i
	}
	return positions
}

// lostInProbe knows that the kubelet expands $(NAME) in a probe only from a literal value, and $NAME never.
func lostInProbe(probe *core.Probe, env []core.EnvVar) string {
	if probe == nil || probe.Exec == nil {
		return ""
	}
	line := strings.Join(probe.Exec.Command, " ")
	for _, match := range kubeletVariable.FindAllStringSubmatch(line, maxAddresses) {
		if i := indexOfVariable(env, match[1]); i >= 0 && env[i].ValueFrom != nil {
			return match[1]
		}
	}
	isShell := func(item string) bool { return slices.Contains(shells, path.Base(item)) }
	if slices.ContainsFunc(probe.Exec.Command, isShell) {
		return ""
	}
	for _, match := range shellVariable.FindAllStringSubmatch(line, maxAddresses) {
		if indexOfVariable(env, match[1]) >= 0 {
			return match[1]
		}
	}
	return ""
}

func indexOfVariable(env []core.EnvVar, name string) int {
	return slices.IndexFunc(env, func(variable core.EnvVar) bool { return variable.Name == name })
}

// Slip returns a container's slip of one kind, or nil. The setup may be nil.
func (s *Setup) Slip(container string, kind SlipKind) *Slip {
	if s == nil {
		return nil
	}
	for i, slip := range s.Slips {
		if slip.Container == container && slip.Kind == kind {
			return &s.Slips[i]
		}
	}
	return nil
}
