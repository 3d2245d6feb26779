// Package demo embeds a recording of a one-node Kubernetes 1.34 cluster on which some sixty failures were staged at once.
package demo

import (
	_ "embed"
	"io"
	"strings"
)

//go:embed cluster.json
var recording string

// Recording returns the dump.
func Recording() io.Reader { return strings.NewReader(recording) }
