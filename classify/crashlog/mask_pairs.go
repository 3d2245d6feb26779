package crashlog

import "strings"

// isSecretName reports whether a variable, key or flag of this name holds a credential. It goes by the end of the name,
// so DB_PASSWORD does, and DB_PASSWORD_FILE and secretName do not.
func isSecretName(name string) bool {
	if name == "PWD" || name == "OLDPWD" {
		return false
	}
	if hasAnySuffix(name, "Pass", "ncryptionKey", "igningKey", "icenseKey") {
		return !strings.HasSuffix(name, "ProxyPass")
	}
	name = withoutVariant(strings.ToLower(name))
	lastWord := name[lastSeparator(name)+1:]
	if lastWord == "pass" {
		return !hasAnySuffix(name, "proxy_pass", "cgi_pass", "grpc_pass")
	}
	if lastWord == "key" {
		return !hasAnyPrefix(name, "key", "tls.", "--key") &&
			containsAny(name, "_key", "api", "access", "secret", "private", "license", "master", "encryption", "signing") &&
			!containsAny(name, "public", "primary", "foreign", "routing", "cache", "partition")
	}
	return lastWord == "pw" || lastWord == "auth" || hasAnySuffix(name,
		"password", "passwd", "passphrase", "pwd", "secret", "token", "credential", "credentials", "signature",
		"apikey", "accesskey", "accountkey", "secretkey", "privatekey", "masterkey", "key_base", "key-data", "_salt",
		"_cookie", "dbpass", "storepass", "keypass")
}

// lastSeparator returns where a name's last word is joined on, or -1.
func lastSeparator(name string) int {
	i := len(name) - 1
	for i >= 0 && name[i] != '_' && name[i] != '.' && name[i] != '-' {
		i--
	}
	return i
}

// withoutVariant removes a last word that only tells one credential from another, as in db_password_2 and api_key_prod.
func withoutVariant(name string) string {
	cut := lastSeparator(name)
	if cut <= 0 {
		return name
	}
	last := name[cut+1:]
	isVariant := isNumber(strings.TrimPrefix(last, "v")) ||
		isOneOf(last, "prod production staging dev test old new b64 base64")
	if isVariant {
		return name[:cut]
	}
	return name
}

// secretValues finds the values of secret names, in any of the ways to write a pair.
func secretValues(text string) []span {
	var spans []span
	for i := 0; i < len(text); {
		start := i
		for i < len(text) && (isWordByte(text[i]) || text[i] == '-' || text[i] == '.') {
			i++
		}
		if i == start {
			i++
			continue
		}
		name := text[start:i]
		offset, separator := valueOffset(name, text[i:])
		if offset == 0 || !isSecretKey(text, start, name, separator) {
			continue
		}
		if value, ok := valueAt(text, i+offset, name, separator); ok {
			spans = append(spans, value)
			i = value.end
		}
	}
	return spans
}

func isSecretKey(text string, start int, name string, separator byte) bool {
	if start == 0 {
		return isSecretName(name)
	}
	// "open /var/run/secrets/token: no such file" ends a path.
	if text[start-1] == '/' && separator == ':' {
		return false
	}
	// In a connection string, PWD is not the working directory.
	return isSecretName(name) || (name == "PWD" && text[start-1] == ';')
}

// valueOffset returns how far behind a name its value starts, or 0 if no value follows.
func valueOffset(name, rest string) (offset int, separator byte) {
	// Most words are followed by a space and another.
	if name[0] != '-' && len(rest) > 1 && rest[0] == ' ' && isWordByte(rest[1]) {
		return 0, 0
	}
	unquoted := rest[:min(len(rest), 24)]
	for unquoted != "" && isClosing(unquoted[0]) {
		unquoted = unquoted[1:]
	}
	spaced := strings.TrimLeft(unquoted, " ")
	var value string
	switch {
	case hasAnyPrefix(spaced, "::", "=="), hasAnyPrefix(unquoted, "= "):
		return 0, 0
	case strings.HasPrefix(spaced, "=>"):
		value, separator = spaced[2:], '='
	case hasAnyPrefix(spaced, "=", ":"):
		value, separator = spaced[1:], spaced[0]
	case strings.HasPrefix(name, "-") && hasAnyPrefix(rest, " ", `", "`, `','`, `', '`, `","`):
		value, separator = strings.TrimPrefix(spaced, ","), ' '
	default:
		return 0, 0
	}
	return min(len(rest), 24) - len(strings.TrimLeft(value, " \t")), separator
}

func isClosing(c byte) bool { return c == '\\' || c == '"' || c == '\'' || c == ']' }

// valueAt returns the extent of the value that starts at i, unless it is plainly no credential.
func valueAt(text string, i int, name string, separator byte) (span, bool) {
	rest := text[i:]
	for _, quote := range []string{`\"`, `"`, `'`} {
		if strings.HasPrefix(rest, quote) {
			length := quotedLength(rest[len(quote):], quote)
			return span{i + len(quote), i + len(quote) + length}, length > 0
		}
	}
	if isReference(rest) {
		return span{}, false
	}
	end := unquotedLength(rest)
	value := strings.TrimRight(rest[:end], `,;)}]"'\`)
	if value == "" || isPlaceholder(value) || (separator == ' ' && (value[0] == '-' || isProse(value))) {
		return span{}, false
	}
	// "cannot get token: connection refused" is a sentence.
	goesOn := strings.HasPrefix(rest[end:], " ") && isPlainWord(value)
	isSentence := isProse(value) || (goesOn && !strings.Contains(strings.ToLower(name), "pass"))
	if separator == ':' && isSentence {
		return span{}, false
	}
	return span{i, i + len(value)}, true
}

func quotedLength(text, quote string) int {
	for i := 0; i < len(text); i++ {
		switch {
		case text[i] == '\n' || strings.HasPrefix(text[i:], quote):
			return i
		case text[i] == '\\':
			i++
		}
	}
	return len(text)
}

// unquotedLength ends a value at white space, or at the next pair of a query or a connection string.
func unquotedLength(text string) int {
	for i := range len(text) {
		switch text[i] {
		case ' ', '\t', '\r', '\n':
			return i
		case '&', ';', ',':
			if startsNextPair(text[i:]) {
				return i
			}
		}
	}
	return len(text)
}

// startsNextPair reports whether a key follows the separator that a text begins with.
func startsNextPair(text string) bool {
	if hasAnyPrefix(text, ";User", ";Initial", ";Data", ";Integrated", ";Persist", ";Connect") {
		return true // The keys of ADO.NET have spaces in them.
	}
	end := 1
	for end < len(text) && (isWordByte(text[end]) || text[end] == '-' || text[end] == '"') {
		end++
	}
	if end == 1 || end == len(text) {
		return false
	}
	return text[end] == '=' || text[end-1] == '"'
}

// isReference reports whether a value only says where the credential is.
func isReference(value string) bool {
	return hasAnyPrefix(value, "${", "$(", "/run/", "/var/", "/etc/")
}

func isPlaceholder(value string) bool {
	switch value {
	case "YES", "NO", "true", "false", "null", "nil", "None", "undefined", "{", "[", "|", masked:
		return true
	}
	return false
}

// isProse reports whether a word after "password:" begins a complaint about it.
func isProse(word string) bool {
	const complaints = "is was must not no cannot can't could unable failed error invalid missing required " +
		"parameter unbound field value expected empty open read permission denied " +
		"the a an or and to flag option environment variable"
	return isOneOf(strings.ToLower(strings.TrimRight(word, ":.")), complaints)
}

func isPlainWord(word string) bool {
	word = strings.TrimRight(word, ":.")
	isLetters := !strings.ContainsFunc(word, func(r rune) bool { return r > 'z' || !isLetter(byte(r)) })
	return isFailureStatus(word) || (isLetters && len(word) < 20)
}
