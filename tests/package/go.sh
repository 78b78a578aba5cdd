#!/usr/bin/env bash
# Lints and tests the Go package, then runs the README's example on the committed one, from a git URL.
source "$(dirname "$0")/common.sh"
source "$root/tests/package/toolchains.sh"

cd go
diff /dev/null <(gofmt -d .)
go vet ./...
GOEXPERIMENT=cgocheck2 go test -race -count 1 .

mkdir ../user
cd ../user
go mod init user
code_block go ../go/README.md >main.go

# Go wants a host in the URL. Git maps this made-up one to a local repository, and may reach no other.
repository=git.test/sheaf
export GIT_CONFIG_GLOBAL=$work/gitconfig GOPRIVATE=$repository.git
git config --global "url.$(committed_url).insteadOf" "https://$repository"
git config --global protocol.allow never
git config --global protocol.file.allow always
source <(code_block sh ../go/README.md | sed "s|HOST/PATH|$repository|")
go run . | diff - <(code_block text ../go/README.md)

go mod edit -require sheaf@v1.1.0 -replace sheaf=../go
go run . | diff - <(code_block text ../go/README.md)
