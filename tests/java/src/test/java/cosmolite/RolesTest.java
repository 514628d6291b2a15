package cosmolite;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotNull;
import static org.junit.jupiter.api.Assertions.assertThrows;

import com.azure.core.credential.TokenCredential;
import com.azure.cosmos.CosmosException;
import com.azure.cosmos.models.PartitionKey;
import com.azure.identity.ClientSecretCredentialBuilder;
import com.azure.identity.ManagedIdentityCredentialBuilder;
import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;

/** The real credentials of azure-identity, with the variables of `cosmolite env` and keys turned off. */
class RolesTest extends InEachMode {
    private static final String READER = "00000001-0000-4000-8000-000000000000";
    private static final String WRITER = "00000002-0000-4000-8000-000000000000";
    private static final PartitionKey P = new PartitionKey("p");

    @Test
    void clientSecretCredential() {
        checkRoles(principal -> new ClientSecretCredentialBuilder()
                .tenantId(System.getenv("AZURE_TENANT_ID"))
                .clientId(principal)
                .clientSecret(System.getenv("AZURE_CLIENT_SECRET"))
                .build());
    }

    @Test
    void managedIdentityCredential() {
        checkRoles(principal -> new ManagedIdentityCredentialBuilder().clientId(principal).build());
    }

    private void checkRoles(Function<String, TokenCredential> credential) {
        for (var name : List.of("AZURE_AUTHORITY_HOST", "IDENTITY_ENDPOINT", "IDENTITY_HEADER")) {
            assertNotNull(System.getenv(name), "Without " + name + ", a credential would ask the cloud.");
        }
        var withKey = container(400);
        withKey.createItem(item("a"));
        Emulator.disableLocalAuth();
        Emulator.assignRole(WRITER, "contributor", "/");
        Emulator.assignRole(READER, "reader", "/dbs/db/colls/items");

        try (var writing = Emulator.client(mode).credential(credential.apply(WRITER)).buildClient();
                var reading = Emulator.client(mode).credential(credential.apply(READER)).buildClient()) {
            var writer = writing.getDatabase("db").getContainer("items");
            var reader = reading.getDatabase("db").getContainer("items");
            writer.createItem(item("b"));
            assertEquals(200, reader.readItem("b", P, JsonNode.class).getStatusCode());
            assertEquals("403/5302", refusal(() -> reader.createItem(item("c"))));
            assertEquals(List.of("a", "b"), rows(reader, "SELECT VALUE c.id FROM c ORDER BY c.id"));
            assertEquals("403/5300", refusal(writer::delete));
            assertEquals("401/5202", refusal(() -> withKey.readItem("a", P, JsonNode.class)));
        }
    }

    private static String refusal(Executable call) {
        var error = assertThrows(CosmosException.class, call);
        return error.getStatusCode() + "/" + error.getSubStatusCode();
    }
}
