package build

import (
	"encoding/xml"
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"

	"extbuild/internal/diag"
)

// The results of a step.
const (
	passed  = "passed"
	failed  = "failed"
	skipped = "skipped"
	missing = "missing" // the interpreter is
)

// MatrixReport is the result of a matrix.
type MatrixReport struct {
	Passed bool          `json:"passed"`
	Cells  []*CellReport `json:"cells"`
}

// CellReport is the result for one interpreter.
type CellReport struct {
	Python  string          `json:"python"`
	Path    string          `json:"path,omitempty"`
	Build   Step            `json:"build"`
	Test    Step            `json:"test"`
	Modules []*ModuleReport `json:"modules,omitempty"`
}

// Step is the build or the test of one cell.
type Step struct {
	Result  string  `json:"result"`
	Seconds float64 `json:"seconds"`
	Output  string  `json:"output,omitempty"`
}

func (s Step) wentWrong() bool { return s.Result == failed || s.Result == missing }

func (s Step) String() string {
	if s.Result == passed || s.Result == failed {
		return fmt.Sprintf("%s (%.1f s)", s.Result, s.Seconds)
	}
	return s.Result
}

// WriteFailures prints the output of each step that went wrong, once for all cells that share it.
func (r *MatrixReport) WriteFailures(w io.Writer) {
	var outputs []string
	pythons := map[string][]string{}
	for _, c := range r.Cells {
		for _, step := range []Step{c.Build, c.Test} {
			if step.wentWrong() {
				if pythons[step.Output] == nil {
					outputs = append(outputs, step.Output)
				}
				pythons[step.Output] = append(pythons[step.Output], c.Python)
			}
		}
	}
	for _, output := range outputs {
		fmt.Fprintf(w, "--- Python %s\n%s\n", strings.Join(pythons[output], ", "), output)
	}
}

// WriteTable prints a line for each cell.
func (r *MatrixReport) WriteTable(w io.Writer) {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "PYTHON\tBUILD\tTEST\tPATH")
	for _, c := range r.Cells {
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\n", c.Python, c.Build, c.Test, c.Path)
	}
	_ = table.Flush()
}

// Err returns nil if every cell passed.
func (r *MatrixReport) Err() error {
	var wrong []string
	hint := "`extbuild detect` lists the Pythons that there are"
	for _, c := range slices.Backward(r.Cells) {
		if c.Build.wentWrong() || c.Test.wentWrong() {
			if wrong = slices.Insert(wrong, 0, c.Python); c.Build.Result != missing {
				hint = "--python " + c.Python + " runs that cell alone"
			}
		}
	}
	if wrong == nil {
		return nil
	}
	return diag.Failf(diag.Pos{}, "the matrix failed for Python %s", strings.Join(slices.Compact(wrong), ", ")).Hintf("%s", hint)
}

type junitSuite struct {
	Name     string      `xml:"name,attr"`
	Tests    int         `xml:"tests,attr"`
	Failures int         `xml:"failures,attr"`
	Skipped  int         `xml:"skipped,attr"`
	Cases    []junitCase `xml:"testcase"`
}

type junitCase struct {
	Class   string    `xml:"classname,attr"`
	Name    string    `xml:"name,attr"`
	Seconds string    `xml:"time,attr"`
	Failure *string   `xml:"failure"`
	Skipped *struct{} `xml:"skipped"`
	Output  string    `xml:"system-out,omitempty"`
}

func (s *junitSuite) add(name string, step Step) {
	c := junitCase{Class: s.Name, Name: name, Seconds: fmt.Sprintf("%.3f", step.Seconds)}
	switch {
	case step.wentWrong():
		c.Failure, s.Failures = &step.Output, s.Failures+1
	case step.Result == skipped:
		c.Skipped, s.Skipped = &struct{}{}, s.Skipped+1
	default:
		c.Output = step.Output
	}
	s.Cases, s.Tests = append(s.Cases, c), s.Tests+1
}

func (r *MatrixReport) junit() []byte {
	var document struct {
		XMLName xml.Name     `xml:"testsuites"`
		Suites  []junitSuite `xml:"testsuite"`
	}
	for _, c := range r.Cells {
		suite := junitSuite{Name: "Python " + c.Python}
		suite.add("build", c.Build)
		suite.add("test", c.Test)
		document.Suites = append(document.Suites, suite)
	}
	text, _ := xml.MarshalIndent(document, "", "  ")
	return fmt.Appendf(nil, "%s%s\n", xml.Header, text)
}
