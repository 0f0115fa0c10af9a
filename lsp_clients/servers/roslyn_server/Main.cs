// A language server on the Roslyn libraries in the .NET SDK. It answers one message at a time.
// Usage: dotnet server.dll FOLDER_OF_THE_LIBRARIES

using System;
using System.IO;
using System.Runtime.Loader;
using System.Text;
using System.Text.Json;
using System.Text.Json.Nodes;
using System.Threading.Tasks;

class Refusal(string why) : Exception(why);

static class Program
{
    static Task Main(string[] words)
    {
        AssemblyLoadContext.Default.Resolving += (context, name) =>
        {
            var path = Path.Combine(words[0], name.Name + ".dll");
            return File.Exists(path) ? context.LoadFromAssemblyPath(path) : null;
        };
        return Serve();
    }

    static async Task Serve()
    {
        Stream input = new BufferedStream(Console.OpenStandardInput()), output = Console.OpenStandardOutput();
        Console.SetOut(Console.Error); // a source generator may print
        var answers = new Answers();
        while (Read(input) is { } message && (string)message["method"] != "exit")
        {
            if (message["id"] is not { } id) continue;
            object reply;
            try
            {
                reply = new { jsonrpc = "2.0", id, result = await answers.To((string)message["method"], message["params"]) };
            }
            catch (Exception error)
            {
                var why = error is Refusal ? error.Message : $"Internal error: {error.Message}";
                reply = new { jsonrpc = "2.0", id, error = new { code = -32603, message = why } };
            }
            var body = JsonSerializer.SerializeToUtf8Bytes(reply);
            output.Write(Encoding.ASCII.GetBytes($"Content-Length: {body.Length}\r\n\r\n"));
            output.Write(body);
            output.Flush();
        }
    }

    static JsonNode Read(Stream input)
    {
        var header = "";
        while (!header.EndsWith("\r\n\r\n"))
        {
            var next = input.ReadByte();
            if (next < 0) return null;
            header += (char)next;
        }
        var body = new byte[int.Parse(header.Split("Content-Length:")[1].Split('\r')[0])];
        input.ReadExactly(body);
        return JsonNode.Parse(body);
    }
}
