module checks

go 1.22

require cosmolite v0.0.0

replace cosmolite => ../../../packages/go
