package cosmolite.junit;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolver;
import org.junit.platform.commons.support.AnnotationSupport;

final class CosmoliteExtension implements ParameterResolver {
    @Override
    public boolean supportsParameter(ParameterContext parameter, ExtensionContext context) {
        return parameter.getParameter().getType() == Emulator.class;
    }

    @Override
    public Emulator resolveParameter(ParameterContext parameter, ExtensionContext context) {
        // A store also sees what the enclosing ones hold, and closes what was put into it.
        var store = context.getStore(ExtensionContext.Namespace.create(Cosmolite.class));
        return store.getOrComputeIfAbsent(
                flags(context), flags -> new Held(Emulator.start(flags.toArray(String[]::new))), Held.class).emulator();
    }

    private static List<String> flags(ExtensionContext context) {
        List<String> flags = context.getParent().map(CosmoliteExtension::flags).orElseGet(ArrayList::new);
        // A parameterized or repeated test has its method in two contexts.
        if (!context.getElement().equals(context.getParent().flatMap(ExtensionContext::getElement))) {
            Optional<Cosmolite> annotation = AnnotationSupport.findAnnotation(context.getElement(), Cosmolite.class);
            annotation.ifPresent(found -> flags.addAll(List.of(found.value())));
        }
        return flags;
    }

    /** Before 5.13, JUnit closes only the deprecated interface. */
    @SuppressWarnings("deprecation")
    private record Held(Emulator emulator) implements AutoCloseable, ExtensionContext.Store.CloseableResource {
        @Override
        public void close() {
            emulator.close();
        }
    }
}
