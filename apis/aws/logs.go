package aws

// LogGroup is a CloudWatch Logs group.
type LogGroup struct {
	Region          string `json:"region"`
	RetentionInDays int64  `json:"retentionInDays"`
	Tags            Tags   `json:"tags,omitempty"`
}

// Kind implements Parameters.
func (LogGroup) Kind() Kind { return Kind{Service: "cloudwatchlogs", Name: "Group"} }
