using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Text.Json.Nodes;
using System.Threading.Tasks;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.FindSymbols;
using Microsoft.CodeAnalysis.Text;

/// From LSP's places to symbols, and back. A library's type and a generated source have a URI of their own.
class Places(Projects projects)
{
    const string Library = "csharp:library/", Generated = "csharp:generated/";
    readonly Dictionary<string, Listing> listings = [];
    readonly Dictionary<string, SourceText> generated = [];

    public IEnumerable<Document> Documents(JsonNode asked) =>
        (string)asked["textDocument"]["uri"] is var uri && uri.StartsWith("file://")
            ? projects.DocumentsAt(Uri.UnescapeDataString(uri["file://".Length..])) : [];

    /// What a place means, in each project that compiles it.
    public async Task<List<ISymbol>> Symbols(JsonNode asked)
    {
        var position = new LinePosition((int)asked["position"]["line"], (int)asked["position"]["character"]);
        var found = new List<ISymbol>();
        if (await ListingAt((string)asked["textDocument"]["uri"]) is { } listing)
            found.AddRange(listing.Names.Where(name => name.Span.Contains(listing.Text.Lines.GetPosition(position))).Select(name => name.Symbol));
        foreach (var document in Documents(asked))
            found.Add(await SymbolFinder.FindSymbolAtPositionAsync(document, (await document.GetTextAsync()).Lines.GetPosition(position)));
        return [.. found.Where(symbol => symbol is not (null or IErrorTypeSymbol or IDynamicTypeSymbol))];
    }

    public async Task<string> Source(string uri) => ((await ListingAt(uri))?.Text ?? generated.GetValueOrDefault(uri))?.ToString();

    async Task<Listing> ListingAt(string uri)
    {
        if (!uri.StartsWith(Library) || listings.ContainsKey(uri)) return listings.GetValueOrDefault(uri);
        var parts = Uri.UnescapeDataString(uri[Library.Length..]).Split('/');
        foreach (var project in projects.Solution.Projects)
            foreach (var type in (await project.GetCompilationAsync()).GetTypesByMetadataName(parts[1]))
                if (type.ContainingAssembly.Name == parts[0]) return listings[uri] = new Listing(type);
        return null;
    }

    public IEnumerable<object> Declarations(ISymbol symbol)
    {
        symbol = ((symbol as IMethodSymbol)?.ReducedFrom ?? symbol).OriginalDefinition;
        if (symbol.Locations.Any(place => place.IsInSource)) return symbol.Locations.Where(place => place.IsInSource).Select(Of);
        if (symbol is INamespaceSymbol || (symbol as INamedTypeSymbol ?? symbol.ContainingType) is not { ContainingAssembly: not null } type) return [];
        var uri = $"{Library}{Uri.EscapeDataString(type.ContainingAssembly.Name)}/{Uri.EscapeDataString(Listing.MetadataName(type))}";
        var listing = listings[uri] = listings.GetValueOrDefault(uri) ?? new Listing(type);
        var member = symbol is IParameterSymbol ? symbol.ContainingSymbol : symbol;
        var id = member.GetDocumentationCommentId();
        var names = listing.Names.Where(name => name.Symbol.Name == member.Name && name.Symbol.GetDocumentationCommentId() == id);
        var span = names.Concat(listing.Names).First().Span;
        return [new { uri, range = Range(listing.Text.Lines.GetLinePositionSpan(span)) }];
    }

    public object Of(Location place)
    {
        var path = place.SourceTree.FilePath;
        var uri = UriOf(path);
        if (!File.Exists(path)) generated[uri = Generated + Uri.EscapeDataString(Path.GetFileName(path))] = place.SourceTree.GetText();
        return new { uri, range = Range(place.GetLineSpan().Span) };
    }

    public static string UriOf(string path) => "file://" + string.Join('/', path.Split('/').Select(Uri.EscapeDataString));

    public static object Range(LinePositionSpan span) => new { start = Position(span.Start), end = Position(span.End) };

    public static object Position(LinePosition at) => new { line = at.Line, character = at.Character };
}
