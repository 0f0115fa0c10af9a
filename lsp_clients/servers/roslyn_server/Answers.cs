using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Text.Json.Nodes;
using System.Text.RegularExpressions;
using System.Threading.Tasks;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.CSharp.Syntax;
using Microsoft.CodeAnalysis.FindSymbols;
using Microsoft.CodeAnalysis.Formatting;
using Microsoft.CodeAnalysis.Rename;

class Answers
{
    static readonly string[] Features = ["definition", "typeDefinition", "references", "hover", "inlayHint", "rename", "documentFormatting", "diagnostic"];
    readonly Projects projects = new();
    readonly Places places;

    public Answers() => places = new Places(projects);

    public async Task<object> To(string method, JsonNode asked) => method switch
    {
        "initialize" => new { capabilities = Features.ToDictionary(feature => feature + "Provider", _ => true) },
        "shutdown" => null,
        "lspan/load" => new { failures = await projects.Load(Paths(asked["projects"])), compiled = projects.Compiled },
        "lspan/reread" => Reread(asked),
        "lspan/source" => await places.Source((string)asked["uri"]),
        "textDocument/definition" => (await places.Symbols(asked)).Where(symbol => symbol is not INamespaceSymbol).SelectMany(places.Declarations).Distinct().ToList(),
        "textDocument/typeDefinition" => (await places.Symbols(asked)).Select(TypeOf).OfType<ITypeSymbol>().SelectMany(places.Declarations).Distinct().ToList(),
        "textDocument/references" => await References(asked),
        "textDocument/hover" => (await places.Symbols(asked)).Select(Hover).FirstOrDefault(),
        "textDocument/inlayHint" => await Hints(asked),
        "textDocument/rename" => await Rename(asked),
        "textDocument/formatting" => places.Documents(asked).FirstOrDefault() is { } document ? await Edits(document, await Formatter.FormatAsync(document)) : null,
        "textDocument/diagnostic" => new { kind = "full", items = await Problems(asked) },
        _ => throw new NotSupportedException($"{method} is not supported"),
    };

    static IEnumerable<string> Paths(JsonNode listed) => listed.AsArray().Select(path => (string)path);

    object Reread(JsonNode asked)
    {
        projects.Reread(Paths(asked["created"]), Paths(asked["changed"]), Paths(asked["deleted"]));
        return Paths(asked["created"]).Where(path => projects.DocumentsAt(path).Any()).ToList();
    }

    static ITypeSymbol TypeOf(ISymbol symbol) => symbol switch
    {
        ILocalSymbol local => local.Type,
        IParameterSymbol parameter => parameter.Type,
        IFieldSymbol field => field.Type,
        IPropertySymbol property => property.Type,
        IMethodSymbol method => method.MethodKind == MethodKind.Constructor ? method.ContainingType : method.ReturnType,
        _ => symbol as ITypeSymbol,
    };

    async Task<object> References(JsonNode asked)
    {
        var found = new List<Location>();
        foreach (var symbol in await places.Symbols(asked))
        {
            found.AddRange(symbol.Locations);
            foreach (var related in await SymbolFinder.FindReferencesAsync(symbol, projects.Solution))
            {
                // Roslyn adds every member that is linked to it by overriding. lspan follows those itself.
                if (symbol is INamedTypeSymbol || OwnerOf(related.Definition) == OwnerOf(symbol))
                    found.AddRange(related.Locations.Where(use => !use.IsCandidateLocation).Select(use => use.Location));
            }
        }
        return found.Where(place => place.IsInSource && File.Exists(place.SourceTree.FilePath)).Select(places.Of).Distinct().ToList();
    }

    static string OwnerOf(ISymbol symbol) => symbol.ContainingType?.OriginalDefinition.ToDisplayString();

    static object Hover(ISymbol symbol)
    {
        var comment = symbol.OriginalDefinition.GetDocumentationCommentXml() ?? "";
        comment = Regex.Replace(comment, "<(?:param|typeparam) name=\"(\\w+)\">", "$1: ");
        comment = Regex.Replace(comment, "<\\w+ \\w+=\"(?:\\w:)?([^\"]*)\" ?/>", "$1");
        var lines = Regex.Replace(comment, "<[^>]*>", "").Split('\n', StringSplitOptions.TrimEntries | StringSplitOptions.RemoveEmptyEntries);
        var prose = System.Net.WebUtility.HtmlDecode(string.Join('\n', lines));
        return new { contents = $"```csharp\n{symbol.ToDisplayString(Listing.Signature)}\n```\n{prose}" };
    }

    async Task<object> Hints(JsonNode asked)
    {
        if (places.Documents(asked).FirstOrDefault() is not { } document) return null;
        var model = await document.GetSemanticModelAsync();
        var nodes = (await document.GetSyntaxRootAsync()).DescendantNodes();
        var inferred = nodes.Where(node => node is SingleVariableDesignationSyntax or ForEachStatementSyntax { Type.IsVar: true }
            or VariableDeclaratorSyntax { Parent: VariableDeclarationSyntax { Type.IsVar: true } });
        return inferred.Select(node => model.GetDeclaredSymbol(node)).OfType<ILocalSymbol>().Select(local => new
        {
            position = Places.Position(local.Locations[0].GetLineSpan().EndLinePosition),
            label = local.Type.ToDisplayString(SymbolDisplayFormat.MinimallyQualifiedFormat),
        }).ToList();
    }

    async Task<object> Rename(JsonNode asked)
    {
        if (await places.Symbols(asked) is not [var symbol, ..]) return null;
        var before = projects.Solution;
        var after = await Renamer.RenameSymbolAsync(before, symbol, new SymbolRenameOptions(), (string)asked["newName"]);
        var changes = new Dictionary<string, object>();
        foreach (var id in after.GetChanges(before).GetProjectChanges().SelectMany(project => project.GetChangedDocuments()))
        {
            if (before.GetDocument(id) is not { } document) continue;
            // Roslyn settles a clash by qualifying names.
            if (await TokenCount(document) != await TokenCount(after.GetDocument(id)))
                throw new Refusal($"the new name clashes with another in {document.FilePath}");
            changes[Places.UriOf(document.FilePath)] = await Edits(document, after.GetDocument(id));
        }
        return new { changes };
    }

    static async Task<int> TokenCount(Document document) => (await document.GetSyntaxRootAsync()).DescendantTokens().Count();

    /// The whole text, as Roslyn's own differences split words. lspan narrows it down.
    static async Task<object> Edits(Document before, Document after)
    {
        var text = await before.GetTextAsync();
        var range = Places.Range(text.Lines.GetLinePositionSpan(new(0, text.Length)));
        return new[] { new { range, newText = (await after.GetTextAsync()).ToString() } };
    }

    async Task<object> Problems(JsonNode asked)
    {
        var found = new List<Diagnostic>();
        foreach (var document in places.Documents(asked))
            found.AddRange((await document.GetSemanticModelAsync()).GetDiagnostics());
        return found.Where(problem => problem.Severity != DiagnosticSeverity.Hidden && !problem.IsSuppressed).Select(problem => new
        {
            range = Places.Range(problem.Location.GetLineSpan().Span),
            severity = 4 - (int)problem.Severity,
            code = problem.Id,
            message = problem.GetMessage(),
        }).Distinct().ToList();
    }
}
