// Runs the check that its first argument names. It needs no package, so it works without NuGet.

using System.Security.Authentication;
using Checks;
using Cosmolite;

switch (args[0])
{
    case "wait":
        using (var emulator = new Emulator())
        {
            Console.WriteLine(emulator.Endpoint);
            Console.ReadLine();
        }
        break;
    case "fetch":
        foreach (string url in args[1..])
        {
            Console.WriteLine(await IsTrusted(url) ? "trusted" : "untrusted");
        }
        break;
    default:
        using (var checks = new Controls())
        {
            await checks.Run(args[0]);
        }
        Console.WriteLine("passed");
        break;
}

static async Task<bool> IsTrusted(string url)
{
    using var client = new HttpClient(new HttpClientHandler { UseProxy = false });
    try
    {
        await client.GetStringAsync(url);
        return true;
    }
    catch (HttpRequestException error) when (error.InnerException is AuthenticationException)
    {
        return false;
    }
}
