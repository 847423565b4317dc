// Package release tests `make package` and `make publish`, which both run package/release, and the CLI once it is installed. It is part of `make e2e`.
package release
