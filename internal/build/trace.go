package build

import (
	"encoding/json"
	"os"
	"slices"
	"strings"
	"time"
)

// A trace is a timeline in Chrome's Trace Event format. A nil trace records nothing.
type trace struct {
	path   string
	start  time.Time
	busy   []bool // by lane: steps that overlap are drawn on lanes of their own
	events []traceEvent
}

type traceEvent struct {
	Name     string `json:"name"`
	Category string `json:"cat"`
	Phase    string `json:"ph"`
	Start    int64  `json:"ts"` // in microseconds
	Duration int64  `json:"dur"`
	Process  int    `json:"pid"`
	Lane     int    `json:"tid"`
}

func newTrace(path string) *trace {
	return &trace{path: path, start: time.Now(), events: []traceEvent{}}
}

func (t *trace) begin(title string) (end func()) {
	if t == nil {
		return func() {}
	}
	lane := slices.Index(t.busy, false)
	if lane < 0 {
		lane, t.busy = len(t.busy), append(t.busy, false)
	}
	t.busy[lane] = true
	start := time.Since(t.start).Microseconds()
	return func() {
		t.busy[lane] = false
		words := strings.Fields(title)
		verb := words[max(0, slices.IndexFunc(words, func(word string) bool { return word[0] != '[' }))]
		t.events = append(t.events, traceEvent{title, verb, "X", start, time.Since(t.start).Microseconds() - start, 1, lane + 1})
	}
}

func (t *trace) save() error {
	if t == nil {
		return nil
	}
	text, _ := json.Marshal(map[string]any{"traceEvents": t.events})
	if err := os.WriteFile(t.path, text, 0o666); err != nil {
		return cannotWrite(t.path, err)
	}
	return nil
}
