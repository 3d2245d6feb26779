package crashlog

import (
	"slices"
	"strings"
)

// match is a symptom, and where it was found.
type match struct {
	*symptom
	entry   *entry
	message *message
}

// diagnose returns the innermost clear symptom in an entry, or else the innermost vague one, or nil.
func diagnose(e *entry) *match {
	if !e.isDiagnosed {
		e.diagnosis, e.isDiagnosed = innermostSymptom(e), true
	}
	return e.diagnosis
}

func innermostSymptom(e *entry) *match {
	var vague *match
	for _, m := range e.byDepth() {
		s := symptomOf(e, m)
		switch {
		case s == nil:
		case !s.vague:
			return &match{s, e, m}
		case vague == nil:
			vague = &match{s, e, m}
		}
	}
	if thrown := e.thrown(); thrown != nil {
		if s := environmentSymptom(e, thrown); s != nil {
			return &match{s, e, thrown}
		}
		if isDefect(thrown.kind, thrown.text) {
			return nil
		}
	}
	if vague == nil && len(e.fields) > 0 {
		return diagnoseFields(e)
	}
	return vague
}

// diagnoseFields reads an error's code or status, for when its message is empty or has scrolled away.
func diagnoseFields(e *entry) *match {
	m := &message{}
	for _, field := range e.fields {
		if hasAnyPrefix(field, "code", "status") {
			m.extend(field)
		}
	}
	if s := symptomOf(e, m); s != nil {
		return &match{s, e, m}
	}
	return nil
}

func symptomOf(e *entry, m *message) *symptom {
	text := m.String()
	if text == "" {
		return nil
	}
	if s := literalSymptom(e, m); s != nil {
		return s
	}
	if s := typeSymptom(m.kind); s != nil {
		return s
	}
	w := e.said()
	if m != e.messages[0] {
		w = wordsOf(text)
	}
	w += statusClass(w) + context(e, m)
	defect := isDefect(m.kind, m.text)
	for _, s := range candidates(w) {
		// "TypeError: missing 1 required argument" is not about a setting.
		if defect && isSetting(s.cause) && !w.has(aboutSettingsInCode) {
			continue
		}
		if s.plain && m.kind != "" {
			continue
		}
		if s.shows(w) {
			return s
		}
	}
	return nil
}

// context returns words for what a message takes for granted: that it was raised while binding a socket or reading
// settings, or that a name is that of a variable or an option.
func context(e *entry, m *message) words {
	var w words
	code := strings.Join(slices.Concat(m.frames[:min(len(m.frames), 2)], e.source[max(0, len(e.source)-1):]), " ")
	if containsAny(code, ".bind(", "in `bind'", "#bind'", "at listen ", ".listen(", ".Bind(", ".bind0(") {
		w += "bind "
	}
	inSettings := containsAny(code, "config.", "Config.", "/config/", "settings.py", "/convict/")
	if inSettings && !isDefect(m.kind, m.text) {
		w += "setting "
	}
	if isRejectedSetting(m, code) {
		w += "illegal option "
	}
	if containsAny(m.kind, "Validation", "Zod") && containsAny(strings.Join(e.source, " "), "Settings", "Config") {
		w += "setting "
	}
	if m.kind == "" && strings.Contains(m.text, "_") && complaintAboutName.matches(m.text) {
		w += "option "
	}
	name := shoutedName(m.text)
	if name != "" && (m.kind == "" || strings.HasPrefix(m.text, name)) {
		w += "VAR "
	}
	return w
}

// isRejectedSetting tells a library that refuses what it was configured with from a bad argument in the program's code.
func isRejectedSetting(m *message, code string) bool {
	if !hasAnySuffix(m.kind, "IllegalArgumentException", "InvalidArgumentException", "ArgumentError") {
		return false
	}
	return containsAny(code, "Config", "Settings", "Propert", "Options", "URI", "Url") || propertyName.matches(m.text)
}

// propertyName finds a name such as log.dirs or maxPoolSize, followed by what it must be.
var propertyName = &pattern{expr: `\b[a-z]+(?:(?:\.[a-z]+)+|(?:[A-Z][a-z]+)+)['"]? (?:must|cannot|should)\b`}

// complaintAboutName finds a name such as listen_address right beside a complaint. Outside code, it is an option.
var complaintAboutName = &pattern{expr: `(?i:unknown|invalid|illegal|unsupported) ["']?[a-z]+_[a-z_]+\b|` +
	`\b[a-z]+_[a-z_]+["']? (?:must|should|is (?:not|invalid|required|missing))\b`}

var aboutSettingsInCode = phrases{"VAR|env|environment variable|invalid url|configuration|config|parameter connection|requires a * option"}
