module stormplace

go 1.26.0

require (
	github.com/go-json-experiment/json v1.27.2
	github.com/xrash/smetrics v0.0.0-20261013231157-39c47d93efba
	go.yaml.in/yaml/v4 v4.0.0
	golang.org/x/text v0.45.0
)
