using System.Net.Security;
using System.Security.Cryptography;
using System.Security.Cryptography.X509Certificates;
using System.Text.Json;

namespace Cosmolite;

/// <summary>
/// An emulator on a free port. It stops when disposed, or when this process ends. It runs the binary that
/// COSMOLITE_BIN names, or else the one on the PATH.
/// </summary>
public partial class Emulator : IDisposable
{
    private readonly ChildProcess process;
    private readonly Banner banner;
    private readonly byte[] certificateDer;

    /// <summary>It is the only public constructor, as xUnit asks of a fixture.</summary>
    public Emulator() : this([]) { }

    /// <summary>For a fixture that derives from this one to give flags.</summary>
    protected Emulator(params string[] flags)
    {
        process = new ChildProcess(flags);
        try
        {
            banner = JsonSerializer.Deserialize<Banner>(process.ReadBanner(), Json)!;
            certificateDer = Convert.FromBase64String(Certificate[PemEncoding.Find(Certificate).Base64Data]);
            CertificatePath = Path.GetFullPath(banner.CertificatePath ?? Path.GetTempFileName());
            if (banner.CertificatePath is null)
            {
                File.WriteAllText(CertificatePath, Certificate);
            }
        }
        catch
        {
            process.Dispose();
            throw;
        }
    }

    public string Endpoint => banner.Endpoint;

    public string Key => banner.Key;

    public string ConnectionString => banner.ConnectionString;

    /// <summary>The PEM to trust.</summary>
    public string Certificate => banner.Certificate;

    public string CertificatePath { get; }

    /// <summary>Starts an emulator with the flags of the cosmolite command.</summary>
    public static Emulator Start(params string[] flags) => new(flags);

    /// <summary>
    /// Accepts the emulator's certificate, and any that the system trusts. Give it to the SDK as its
    /// ServerCertificateCustomValidationCallback.
    /// </summary>
    public bool Trusts(X509Certificate2? certificate, X509Chain? chain, SslPolicyErrors errors) =>
        errors == SslPolicyErrors.None || certificateDer.AsSpan().SequenceEqual(certificate?.RawData);

    /// <summary>Makes a client for the endpoint that trusts the certificate and uses no proxy.</summary>
    public HttpClient CreateHttpClient() => new(new HttpClientHandler
    {
        UseProxy = false,
        ServerCertificateCustomValidationCallback = (_, found, chain, errors) => Trusts(found, chain, errors),
    })
    { BaseAddress = new Uri(Endpoint) };

    /// <summary>Stops the emulator, and returns once the port is free.</summary>
    public void Dispose()
    {
        Dispose(disposing: true);
        GC.SuppressFinalize(this);
    }

    protected virtual void Dispose(bool disposing)
    {
        process.Dispose();
        if (banner.CertificatePath is null)
        {
            File.Delete(CertificatePath);
        }
    }

    private sealed record Banner(
        string Endpoint, string Key, string ConnectionString, string Certificate, string? CertificatePath);
}
