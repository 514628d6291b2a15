using System.Collections.Concurrent;
using System.ComponentModel;
using System.Diagnostics;
using System.Text;

namespace Cosmolite;

/// <summary>The system closes its standard input when this process ends, even if killed, and then it stops.</summary>
internal sealed class ChildProcess : IDisposable
{
    private const int LogLinesKept = 20;
    private static readonly TimeSpan StopTimeout = TimeSpan.FromSeconds(10);
    // The other variables describe the developer's own emulator, whose port and data a test must not take.
    private static readonly string[] Inherited = ["COSMOLITE_CERT_DIR", "COSMOLITE_LOG_LEVEL"];

    private readonly Process process;
    private readonly ConcurrentQueue<string> log = new();
    private int disposed;

    public ChildProcess(string[] flags)
    {
        string? named = Environment.GetEnvironmentVariable("COSMOLITE_BIN");
        string[] arguments = ["--banner", "json", "--stop-with-stdin", .. flags];
        var start = new ProcessStartInfo(string.IsNullOrEmpty(named) ? "cosmolite" : named, arguments)
        {
            RedirectStandardInput = true,
            RedirectStandardOutput = true,
            RedirectStandardError = true,
            StandardOutputEncoding = Encoding.UTF8,
            StandardErrorEncoding = Encoding.UTF8,
            CreateNoWindow = true,
        };
        var ours = start.Environment.Keys.Where(name => name.StartsWith("COSMOLITE_", StringComparison.Ordinal));
        ours.Except(Inherited).ToList().ForEach(name => start.Environment.Remove(name));
        start.Environment["COSMOLITE_PORT"] = "0";
        start.Environment["COSMOLITE_CONFIG"] = "none";
        try
        {
            process = Process.Start(start)!;
        }
        catch (Win32Exception cause)
        {
            const string WayOut = "put it on the PATH, or set COSMOLITE_BIN to its path";
            throw new CosmoliteException($"cannot run cosmolite; {WayOut}: {cause.Message}", cause: cause);
        }
        process.ErrorDataReceived += (_, line) => Forward(line.Data);
        process.BeginErrorReadLine();
    }

    /// <summary>Waits until clients can connect.</summary>
    public string ReadBanner()
    {
        string? line = process.StandardOutput.ReadLine();
        if (line is ['{', ..])
        {
            return line;
        }
        Stop();
        string cause = log.IsEmpty ? $"it ended with status {process.ExitCode}" : string.Join('\n', log);
        throw new CosmoliteException($"cosmolite did not start: {cause}");
    }

    public void Dispose()
    {
        if (Interlocked.Exchange(ref disposed, 1) == 0)
        {
            Stop();
            process.Dispose();
        }
    }

    private void Stop()
    {
        process.StandardInput.Close();
        if (!process.WaitForExit(StopTimeout))
        {
            process.Kill();
        }
        // Only this overload also waits for the end of the log.
        process.WaitForExit();
    }

    private void Forward(string? line)
    {
        if (line is not null)
        {
            Console.Error.WriteLine(line);
            log.Enqueue(line);
            if (log.Count > LogLinesKept)
            {
                log.TryDequeue(out _);
            }
        }
    }
}
