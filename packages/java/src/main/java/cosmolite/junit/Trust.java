package cosmolite.junit;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.cert.CertificateFactory;
import java.util.ArrayList;
import java.util.List;
import javax.net.ssl.TrustManagerFactory;
import javax.net.ssl.X509TrustManager;

/** The SDK takes no certificate from its caller, but each new client reads the JVM's trust store. */
final class Trust {
    private Trust() {}

    /** Points this JVM at a temporary copy of its trust store that has the certificate too. */
    static synchronized void add(Path pem) throws GeneralSecurityException, IOException {
        var factory = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
        factory.init((KeyStore) null);
        var current = (X509TrustManager) factory.getTrustManagers()[0];
        var roots = new ArrayList<Certificate>(List.of(current.getAcceptedIssuers()));
        try (var input = Files.newInputStream(pem)) {
            var certificate = CertificateFactory.getInstance("X.509").generateCertificate(input);
            if (roots.contains(certificate)) {
                return;
            }
            roots.add(certificate);
        }

        // JKS opens with no password, so the user's property for that can stay as it is.
        var store = KeyStore.getInstance("JKS");
        store.load(null, null);
        for (var root : roots) {
            store.setCertificateEntry("root-" + store.size(), root);
        }
        var file = temporaryFile(".jks");
        try (var output = Files.newOutputStream(file)) {
            store.store(output, System.getProperty("javax.net.ssl.trustStorePassword", "").toCharArray());
        }
        System.setProperty("javax.net.ssl.trustStore", file.toString());
        System.setProperty("javax.net.ssl.trustStoreType", "JKS");
        System.clearProperty("javax.net.ssl.trustStoreProvider");
    }

    static Path temporaryFile(String suffix) throws IOException {
        var file = Files.createTempFile("cosmolite", suffix);
        file.toFile().deleteOnExit();
        return file;
    }
}
