import cosmolite.junit.Emulator;
import java.io.IOException;
import java.net.URI;
import java.security.KeyStore;
import java.util.List;
import javax.net.ssl.SSLHandshakeException;
import javax.net.ssl.TrustManagerFactory;
import javax.net.ssl.X509TrustManager;

/** What the tests need a JVM of its own for. */
final class Probe {
    private Probe() {}

    public static void main(String[] arguments) throws Exception {
        switch (arguments[0]) {
            case "wait" -> {
                System.out.println(Emulator.start().endpoint());
                System.in.read();
            }
            // The emulator is left running, which must not keep the JVM from ending.
            case "start" -> fetch(List.of(Emulator.start().endpoint() + "_cosmolite/health", arguments[1]));
            case "fetch" -> fetch(List.of(arguments).subList(1, arguments.length));
            case "roots" -> {
                var factory = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
                factory.init((KeyStore) null);
                for (var root : ((X509TrustManager) factory.getTrustManagers()[0]).getAcceptedIssuers()) {
                    System.out.println(root.getSubjectX500Principal());
                }
            }
            default -> throw new IllegalArgumentException(arguments[0]);
        }
    }

    private static void fetch(List<String> urls) throws IOException {
        for (var url : urls) {
            try {
                URI.create(url).toURL().openStream().close();
                System.out.println("trusted");
            } catch (SSLHandshakeException refusal) {
                System.out.println("untrusted");
            }
        }
    }
}
