#!/bin/sh
# Adds the emulator's certificate to the trust store of Linux or macOS, or removes it.
# On Linux, DESTDIR names another root for the store's folder.
set -eu

fail() {
    echo "error: $1" >&2
    exit 1
}

remove=false
if [ "${1:-}" = --remove ]; then
    remove=true
    shift
fi
[ $# -eq 1 ] || fail "usage: $0 [--remove] FILE; make FILE with 'cosmolite cert > FILE'"
file=$1
grep -qs 'BEGIN CERTIFICATE' "$file" || fail "$file is not a PEM certificate"
! grep -q 'PRIVATE KEY' "$file" || fail "$file holds a private key; export the certificate with 'cosmolite cert'"

if [ "$(uname)" = Darwin ]; then
    if $remove; then
        exec security remove-trusted-cert "$file"
    fi
    exec security add-trusted-cert -r trustRoot -p ssl -k "$HOME/Library/Keychains/login.keychain-db" "$file"
fi

# content EXTENSION: prints what a store's file of that kind holds.
content() {
    # The extraction of p11-kit passes over a certificate that is no authority, unless told otherwise.
    if [ "$1" = p11-kit ]; then
        printf '%s\n' '[p11-kit-object-v1]' 'label: "Cosmolite"' 'trusted: true' 'certificate-category: authority'
    fi
    # An editor or a tool may have added CRLF, a byte-order mark or text around the certificate.
    tr -d '\r' <"$file" | sed -n 's/.*\(-----BEGIN CERTIFICATE-----\)/\1/; /BEGIN CERTIFICATE/,/END CERTIFICATE/p'
}

# install_into FOLDER EXTENSION REFRESH: finishes the job if this distribution has that folder and command.
install_into() {
    folder=${DESTDIR:-}$1
    if [ ! -d "$folder" ] || ! command -v "$3" >/dev/null; then
        return 0
    fi
    [ -w "$folder" ] || fail "cannot write to $folder; run this with sudo"
    # The name follows the content, so that certificates for different names can be trusted side by side.
    name=cosmolite-$(cksum <"$file" | cut -d ' ' -f 1)
    # Release 0.1.0 put a file in anchors.
    rm -f "$folder/$name.$2" "$folder/anchors/$name.crt"
    if ! $remove; then
        content "$2" >"$folder/$name.$2"
        chmod 644 "$folder/$name.$2"
    fi
    exec "$3"
}

install_into /usr/local/share/ca-certificates crt update-ca-certificates  # Debian, Ubuntu, Alpine
install_into /etc/pki/ca-trust/source p11-kit update-ca-trust             # Fedora, RHEL
install_into /etc/pki/trust p11-kit update-ca-certificates                # SUSE
install_into /etc/ca-certificates/trust-source p11-kit update-ca-trust    # Arch
fail "found no trust store; install the ca-certificates package, or set SSL_CERT_FILE=$file"
