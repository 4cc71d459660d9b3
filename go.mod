module stormplace

go 1.26

require github.com/xrash/smetrics v0.0.0-20261013231157-39c47d93efba
