package finding

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// literal is text that the product wrote. Other packages can supply only constants, so text from the cluster
// cannot be passed as one.
type literal string

// Command is a line for a shell. This file is the only place that turns one into text.
type Command struct {
	args []Arg
	// write is set only if it describes the command's whole effect.
	write *Write
}

// Arg is a part of a command that stays on one line: some fixed words, or a flag with its value.
type Arg struct {
	text string
	// looksLikeFlag marks an operand that has to follow "--".
	operand, looksLikeFlag bool
}

// Program returns a command, such as Program("aws eks describe-nodegroup", Flag("--nodegroup-name", name)).
func Program(words literal, args ...Arg) Command {
	return Command{args: append([]Arg{Words(words)}, args...)}
}

// Words returns fixed words, which are not quoted.
func Words(words literal) Arg { return Arg{text: string(words)} }

// Flag returns a flag with a value, which may come from the cluster. A name that ends in "=" is joined to the value.
func Flag(name literal, value string) Arg {
	if bare, joined := strings.CutSuffix(string(name), "="); joined || value == "" || strings.HasPrefix(value, "-") {
		return Arg{text: bare + "=" + quote(value)}
	}
	return Arg{text: string(name) + " " + quote(value)}
}

// Operand returns a positional argument, which may come from the cluster. If it starts with a dash, the command's
// operands move to its end, after "--".
func Operand(value string) Arg {
	return Arg{text: quote(value), operand: true, looksLikeFlag: strings.HasPrefix(value, "-")}
}

// String gives the argument as a shell takes it.
func (a Arg) String() string { return a.text }

// With returns the command with further arguments.
func (c Command) With(args ...Arg) Command {
	return Command{args: slices.Concat(c.args, args)}
}

// Pipe returns a command that feeds this one's output to the next.
func (c Command) Pipe(next Command) Command { return c.join("|", next) }

// Then returns a command that runs the next only if this one succeeds.
func (c Command) Then(next Command) Command { return c.join("&&", next) }

// join puts the operator at the start of a part, so that a continuation line that is pasted alone is a syntax error.
func (c Command) join(operator string, next Command) Command {
	var joined Command
	for _, part := range c.Parts() {
		joined.args = append(joined.args, Arg{text: part})
	}
	first := len(joined.args)
	joined = joined.With(next.args...)
	joined.args[first].text = operator + " " + joined.args[first].text
	return joined
}

// Parts returns the pieces of the command between which a line may be broken.
func (c Command) Parts() []string {
	endFlags := slices.ContainsFunc(c.args, func(arg Arg) bool { return arg.looksLikeFlag })
	parts, operands := make([]string, 0, len(c.args)), []string(nil)
	for _, arg := range c.args {
		if endFlags && arg.operand {
			operands = append(operands, arg.text)
		} else {
			parts = append(parts, arg.text)
		}
	}
	if endFlags {
		parts = append(parts, "-- "+strings.Join(operands, " "))
	}
	return parts
}

// String gives the command on one line.
func (c Command) String() string { return strings.Join(c.Parts(), " ") }

var plainWord = regexp.MustCompile(`^[A-Za-z0-9_@%+:,./-][A-Za-z0-9_@%+=:,./-]*$`)

// A backslash goes outside the quotes, since fish reads it as an escape even within single ones.
var singleQuoted = strings.NewReplacer(`'`, `'\''`, `\`, `'\\'`)

// quote makes one shell word of any text, on one line.
func quote(text string) string {
	// A shell ends the word at a NUL, which would name another object. No object has a % in its name.
	text = strings.ReplaceAll(text, "\x00", "%00")
	if plainWord.MatchString(text) {
		return text
	}
	if !strings.ContainsFunc(text, unprintable) {
		return "'" + singleQuoted.Replace(text) + "'"
	}
	// The quotes are escaped too, so that a shell without $'...' still reads one word.
	var word strings.Builder
	for _, b := range []byte(text) {
		if b < ' ' || b > '~' || b == '\'' || b == '\\' {
			fmt.Fprintf(&word, `\%03o`, b)
		} else {
			word.WriteByte(b)
		}
	}
	return "$'" + word.String() + "'"
}

func unprintable(r rune) bool { return !unicode.IsPrint(r) || r == unicode.ReplacementChar }

func encode[T any](value T) []byte {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		panic("a remediation holds a value that is not JSON: " + err.Error())
	}
	return []byte(strings.TrimSuffix(text.String(), "\n"))
}
