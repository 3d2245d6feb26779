package crashlog

const (
	quotedExpr   = `"[^"\n]*"|'[^'\n]*'`
	argumentExpr = `(` + quotedExpr + `|[^\s"'-]\S*)`
	// literalsExpr is a list of strings in code.
	literalsExpr   = `((?:(?:` + quotedExpr + `)(?:, *)?)+)`
	secretNameExpr = `[\w.-]*(?:password|secret|token|[_.-]key|[_.-]pass)`
)

// credentialForm captures credentials that have no key. It is tried only on a text that holds one of its hints.
type credentialForm struct {
	hints []string
	*pattern
}

// formsAcrossLines are tried on the whole of a text.
var formsAcrossLines = []credentialForm{
	{[]string{"private key"}, &pattern{expr: `(?s)-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----(.*?)(?:-----END|$)`}},
	// URL parsers take the start of a password with an odd character in it for a port.
	{[]string{"after host"}, &pattern{expr: `invalid port \\?":(?:[A-Z_]+|port|tcp:|\$[^"\\]*|([^"\\]+))\\?"`}},
	{[]string{"be cast"}, &pattern{expr: `cast to integer value as '(?:[A-Z_]+|None|port|tcp:|\$[^']*|([^']+))'`}},
	{[]string{"authorization"}, &pattern{expr: `(?i)authorization\\?["']?\s*(?:[:=]|=>)\s*\[?\\?["']?` +
		`(?:[a-z][\w-]* +([\w.~+/=-]{6,})|([\w.~+/=-]{16,}))`}},
	{[]string{"password>", "secret>", "token>"}, &pattern{expr: `(?i)<[\w.-]*(?:password|secret|token)>([^<]+)</`}},
	{
		[]string{"value:", `value":`},
		&pattern{expr: `(?i)name"?: *"?\w*(?:password|secret|token|_key)"?[,\s]+"?value"?: *("[^"\n]*"|\S+)`},
	},
	// Spring Boot reports a rejected property with its value.
	{[]string{"property: "}, &pattern{expr: `(?i)Property: ` + secretNameExpr + `\s+Value: (` + quotedExpr + `|\S+)`}},
}

// formsInALine match no newline, and every match holds a hint. They are tried on the lines that do.
var formsInALine = []credentialForm{
	{[]string{"@tcp(", "@unix(", "@(", "@/"}, &pattern{expr: `[\w.-]+:([^\s/]\S*)@(?:(?:tcp|unix)?\(|/)`}},
	{[]string{"@"}, &pattern{expr: `(?:^|[\s"'=(])[\w.-]+:(?:[\w.-]+@sha256:|([^\s/@"'][^\s@"']*)@\w)`}},
	// URLs that are mistyped, or escaped inside another.
	{[]string{"@"}, &pattern{expr: `[a-z](?://|:/)[\w.-]+:([^\s@]+)@`}},
	{[]string{"%3a%2f%2f"}, &pattern{expr: `(?i)%3A%2F%2F[\w.-]*%3A(\S+?)%40`}},
	// Prose names a password with no separator, so only what does not look like a word is taken for one.
	{
		[]string{"password ", "token "},
		&pattern{expr: `(?i)\b(?:password|token) (?:is )?["']?([a-z]+\d[^\s"']{4,}|[a-z]{4,}\d+)`},
	},
	{[]string{"jdbc:oracle"}, &pattern{expr: `jdbc:oracle:\w+:\w+/(\S+)@`}},
	{
		[]string{"invalid value ", "invalid argument "},
		&pattern{expr: `(?i)invalid (?:value|argument) \\?"([^"\n]+)" for .{0,40}(?:password|secret|token)\b`},
	},
	{[]string{"bearer ", "basic "}, &pattern{expr: `\b(?:[Bb]earer|Basic) +([\w.~+/-]*[0-9A-Z=][\w.~+/=-]{7,})`}},
	{[]string{"cookie"}, &pattern{expr: `(?i)\bcookie["']?: *["']?[\w.-]+=([^\n"']+)`}},
	{[]string{"eyj"}, &pattern{expr: `\b(eyJ[\w-]{8,}\.[\w-]+(?:\.[\w-]*)?)`}},
	{
		[]string{
			"akia", "asia", "ghp_", "gho_", "ghs_", "ghu_", "github_pat_", "glpat-", "xox",
			"sk-", "k_live_", "k_test_", "aiza", "hvs.", "npm_", "hf_", "ya29.",
		},
		&pattern{expr: `\b((?:AKIA|ASIA)[A-Z0-9]{16}|` +
			`(?:gh[pous]_|github_pat_|glpat-|xox[abprs]-|[sr]k_(?:live|test)_|AIza|hvs\.|ya29\.)[\w-]{10,}|` +
			`sk-[\w-]*[A-Z][\w-]{16,}|(?:npm|hf)_[A-Za-z0-9]{30,})`},
	},
	{[]string{"hooks.slack.com"}, &pattern{expr: `hooks\.slack\.com/services/([\w/]+)`}},
	{[]string{"key=", "sig="}, &pattern{expr: `[?&](?:key|sig)=([^\s&"']+)`}},
	// Commands, and lines of configuration files.
	{[]string{"-u ", "--user "}, &pattern{expr: `(?:^|\s)(?:-u|--user) +["']?[A-Za-z][^\s:]*:([^\s"']+)`}},
	{[]string{"mysql", "mariadb"}, &pattern{expr: `\b(?:mysql|mariadb)\w* (?:[^\n]*? )?-p` + argumentExpr}},
	{[]string{"sqlcmd "}, &pattern{expr: `\bsqlcmd (?:[^\n]*? )?-P *` + argumentExpr}},
	{[]string{"auth "}, &pattern{expr: `\bAUTH (?:[a-z]+ )?([a-zA-Z]*[^\sa-zA-Z]\S{4,})`}},
	{[]string{"-cli "}, &pattern{expr: `\b(?:redis|valkey)-cli (?:[^\n]*? )?-a +` + argumentExpr}},
	{[]string{"mongo", "sshpass", "login "}, &pattern{expr: `\b(?:mongo\w*|sshpass|login) (?:[^\n]*? )?-p +` + argumentExpr}},
	{
		[]string{"requirepass", "masterauth", "auth-pass"},
		&pattern{expr: `(?:requirepass|masterauth|auth-pass \S+) +("[^"\n]*"|[^\s']+)`},
	},
	{
		[]string{"identified ", "password '", "password  "},
		&pattern{expr: `(?i)(?:(?:user|exists|to) \S+ identified (?:with \w+ )?by|password) +'([^'\n]+)'`},
	},
	{[]string{`auth',`, `auth",`}, &pattern{expr: `(?i)['"]auth['"],(?: args: \[)? ?['"]([^'"\n]+)['"](?:, ?['"]([^'"\n]+)['"])?`}},
	{[]string{";p", "; p"}, &pattern{expr: `(?i); ?(?:password|pwd)=([^;"'\n]+);`}},
	// Erlang writes a pair as a tuple.
	{
		[]string{"password,", "secret,", "token,", "key,", "pass,"},
		&pattern{expr: `\{` + secretNameExpr + `, ?(?:<<)?"([^"\n]+)"`},
	},
	// Traces quote calls, whose arguments have no names.
	{[]string{`('`, `("`}, &pattern{expr: `(?i)(?:auth|authenticate|login|credentials|secretstr)=?\(` + literalsExpr}},
	{
		[]string{`onnect('`, `onnect("`, "__construct("},
		&pattern{expr: `(?:onnect|__construct)\((?:` + quotedExpr + `), *` + literalsExpr},
	},
	// PHP's frames hold the values of arguments, in whatever order a function takes them.
	{[]string{".php("}, &pattern{expr: `\.php\(\d+\): [^\s(]+\(([^\n']*'[^\n]*')`}},
	// pydantic quotes its whole input, and cuts it where it likes.
	{[]string{"input_value={"}, &pattern{expr: `input_value=\{(.*?)\}, input_type`}},
}
