// Package cosmolite gives a test a local Azure Cosmos DB (NoSQL API) emulator of its own.
//
// The methods of [Emulator] fail the test that started it if the emulator refuses them. Like
// [testing.T.Fatal], call them from that test's goroutine; elsewhere use [Emulator.Control].
package cosmolite

import (
	"bufio"
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

const stopTimeout = 10 * time.Second

// Emulator is a running emulator. It stops when its test ends, or when this process does.
type Emulator struct {
	Endpoint         string
	Key              string
	ConnectionString string
	// Certificate is the PEM to trust, and CertificatePath a file that holds it.
	Certificate     string
	CertificatePath string
	// HTTPClient trusts the certificate and uses no proxy. Give it to the SDK as its Transport.
	HTTPClient *http.Client

	t    testing.TB
	stop func()
}

// Start starts an emulator on a free port, with the flags of the cosmolite command. It runs the
// binary that COSMOLITE_BIN names, or else the one on the PATH.
func Start(t testing.TB, flags ...string) *Emulator {
	t.Helper()
	binary := cmp.Or(os.Getenv("COSMOLITE_BIN"), "cosmolite")
	command := exec.Command(binary, append([]string{"--banner", "json", "--stop-with-stdin"}, flags...)...)
	var log strings.Builder
	command.Env, command.Stderr = environment(), &log
	// The system closes this pipe when this process ends, even if killed, and then the emulator stops.
	input, err := command.StdinPipe()
	check(t, err)
	output, err := command.StdoutPipe()
	check(t, err)
	if err := command.Start(); err != nil {
		t.Fatalf("cannot run cosmolite; put it on the PATH, or set COSMOLITE_BIN to its path: %v", err)
	}

	e := &Emulator{t: t, stop: sync.OnceFunc(func() {
		_ = input.Close()
		defer time.AfterFunc(stopTimeout, func() { _ = command.Process.Kill() }).Stop()
		_ = command.Wait()
	})}
	banner, _ := bufio.NewReader(output).ReadString('\n')
	if json.Unmarshal([]byte(banner), e) != nil {
		e.Stop()
		cause := cmp.Or(log.String(), banner, command.ProcessState.String())
		t.Fatalf("cosmolite did not start: %s", strings.TrimSpace(cause))
	}
	t.Cleanup(func() {
		e.Stop()
		if log.Len() > 0 {
			t.Logf("cosmolite logged:\n%s", &log)
		}
	})

	if e.CertificatePath == "" {
		e.CertificatePath = filepath.Join(t.TempDir(), "cosmolite.pem")
		check(t, os.WriteFile(e.CertificatePath, []byte(e.Certificate), 0o600))
	}
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM([]byte(e.Certificate))
	e.HTTPClient = &http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots}}}
	return e
}

// Stop stops the emulator before its test ends, and returns once the port is free.
func (e *Emulator) Stop() {
	e.stop()
}

// environment leaves out the variables of the developer's own emulator, whose port and data a test
// must not take.
func environment() []string {
	inherited := slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return strings.HasPrefix(name, "COSMOLITE_") && name != "COSMOLITE_CERT_DIR" && name != "COSMOLITE_LOG_LEVEL"
	})
	return append(inherited, "COSMOLITE_PORT=0", "COSMOLITE_CONFIG=none")
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("cosmolite: %v", err)
	}
}
