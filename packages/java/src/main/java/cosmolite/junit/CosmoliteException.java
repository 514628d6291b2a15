package cosmolite.junit;

/** The emulator did not start, could not be reached, or refused a control. */
public final class CosmoliteException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private final int status;

    CosmoliteException(int status, String message) {
        super(message);
        this.status = status;
    }

    CosmoliteException(String message, Exception cause) {
        super(message + ": " + cause, cause);
        this.status = 0;
    }

    /** The HTTP status of a refusal, or else 0. */
    public int status() {
        return status;
    }
}
