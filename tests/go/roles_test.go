package tests

import (
	"errors"
	"fmt"
	"os"
	"testing"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/azidentity"
	"github.com/Azure/azure-sdk-for-go/sdk/data/azcosmos"
)

const (
	readerID = "00000001-0000-4000-8000-000000000000"
	writerID = "00000002-0000-4000-8000-000000000000"
)

func TestClientSecretCredential(t *testing.T) {
	checkRoles(t, func(client string) azcore.TokenCredential {
		options := &azidentity.ClientSecretCredentialOptions{ClientOptions: azcore.ClientOptions{Transport: trusting()}}
		tenant, secret := os.Getenv("AZURE_TENANT_ID"), os.Getenv("AZURE_CLIENT_SECRET")
		return must(azidentity.NewClientSecretCredential(tenant, client, secret, options))
	})
}

func TestManagedIdentityCredential(t *testing.T) {
	checkRoles(t, func(client string) azcore.TokenCredential {
		options := &azidentity.ManagedIdentityCredentialOptions{ID: azidentity.ClientID(client)}
		return must(azidentity.NewManagedIdentityCredential(options))
	})
}

// checkRoles turns keys off, and has a contributor and a reader sign in.
func checkRoles(t *testing.T, credential func(client string) azcore.TokenCredential) {
	for _, name := range []string{"AZURE_AUTHORITY_HOST", "IDENTITY_ENDPOINT", "IDENTITY_HEADER"} {
		if os.Getenv(name) == "" {
			t.Fatalf("without %s, which the run script sets, a credential would ask the cloud", name)
		}
	}
	withKey := container(t, 400)
	control(t, "PATCH", "options", `{"disableLocalAuth": true}`)
	signIn := func(principal, role string) *azcosmos.ContainerClient {
		control(t, "POST", "roles/assignments", fmt.Sprintf(`{"principal": %q, "role": %q}`, principal, role))
		options := &azcosmos.ClientOptions{ClientOptions: azcore.ClientOptions{Transport: trusting()}}
		return must(must(azcosmos.NewClient(url, credential(principal), options)).NewContainer(t.Name(), "items"))
	}
	writer, reader := signIn(writerID, "contributor"), signIn(readerID, "reader")
	partition, body := azcosmos.NewPartitionKeyString("p"), []byte(`{"id": "a", "pk": "p"}`)

	must(writer.CreateItem(t.Context(), partition, body, nil))
	must(reader.ReadItem(t.Context(), partition, "a", nil))
	equal(t, statuses(reader.UpsertItem(t.Context(), partition, body, nil)), "403/5302")
	equal(t, statuses(writer.Delete(t.Context(), nil)), "403/5300")
	equal(t, statuses(withKey.ReadItem(t.Context(), partition, "a", nil)), "401/5202")
}

// statuses gives the status and the substatus with which a call failed.
func statuses[T any](_ T, err error) string {
	var refused *azcore.ResponseError
	if errors.As(err, &refused) {
		return fmt.Sprintf("%d/%s", refused.StatusCode, refused.RawResponse.Header.Get("x-ms-substatus"))
	}
	return fmt.Sprint(err)
}
