package fault

// Report is an error as JSON has it, for the command line and the page alike.
type Report struct {
	Code    Code   `json:"code"`
	Message string `json:"message"`
}

// Result is the whole JSON output of an operation that failed.
type Result struct {
	Error *Report `json:"error,omitempty"`
}

// ResultOf returns the JSON output for an error. For nil it is empty.
func ResultOf(err error) Result {
	if err == nil {
		return Result{}
	}
	return Result{&Report{CodeOf(err), err.Error()}}
}
