package placement

import "fmt"

// maxViolationsPerRule keeps a list readable, and lets no broken rule hide another.
const maxViolationsPerRule = 10

// violations gathers broken rules. Each format string stands for one rule.
type violations struct {
	rules  []*brokenRule // in order of first breach
	byRule map[string]*brokenRule
}

type brokenRule struct {
	examples []string
	more     int
}

// add records a breach.
func (v *violations) add(format string, args ...any) {
	rule := v.byRule[format]
	if rule == nil {
		if v.byRule == nil {
			v.byRule = map[string]*brokenRule{}
		}
		rule = new(brokenRule)
		v.byRule[format], v.rules = rule, append(v.rules, rule)
	}
	if len(rule.examples) == maxViolationsPerRule {
		rule.more++
		return
	}
	rule.examples = append(rule.examples, fmt.Sprintf(format, args...))
}

func (v *violations) list() []string {
	var list []string
	for _, rule := range v.rules {
		list = append(list, rule.examples...)
		if rule.more > 0 {
			list[len(list)-1] += fmt.Sprintf(" (and %d more like this)", rule.more)
		}
	}
	return list
}

// lazyHint ends a message with a hint, which is looked for only if the message is shown.
type lazyHint func() string

func (h lazyHint) String() string {
	if hint := h(); hint != "" {
		return "; " + hint
	}
	return ""
}
