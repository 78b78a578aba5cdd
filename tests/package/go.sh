#!/usr/bin/env bash
# Lints and tests the Go package, then runs the README's example from another module.
source "$(dirname "$0")/common.sh"
source "$root/tests/package/toolchains.sh"

cd go
diff /dev/null <(gofmt -d .)
go vet ./...
GOEXPERIMENT=cgocheck2 go test -race -count 1 .

mkdir ../user
cd ../user
go mod init user
go mod edit -require sheaf@v1.0.0 -replace sheaf=../go
code_block go ../go/README.md >main.go
go run . | grep -xF '[3.0 2.0 4.0 1.0] [3.5 1.5]'
