namespace Cosmolite;

/// <summary>The emulator did not start, refused a control, or a block broke its budget.</summary>
public sealed class CosmoliteException(string message, int status = 0, Exception? cause = null)
    : Exception(message, cause)
{
    /// <summary>The HTTP status of a refusal, or else 0.</summary>
    public int Status => status;
}
