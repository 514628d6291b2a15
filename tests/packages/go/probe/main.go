// Probe says whether it trusts each URL. With none, it starts an emulator and waits to be killed.
package main

import (
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"testing"

	"cosmolite"
)

func main() {
	if len(os.Args) == 1 {
		emulator := cosmolite.Start(&testing.T{})
		defer emulator.Stop()
		fmt.Println(emulator.Endpoint)
		_, _ = io.ReadAll(os.Stdin)
	}
	for _, url := range os.Args[1:] {
		var untrusted *tls.CertificateVerificationError
		switch _, err := http.Get(url); {
		case err == nil:
			fmt.Println("trusted")
		case errors.As(err, &untrusted):
			fmt.Println("untrusted")
		default:
			panic(err)
		}
	}
}
