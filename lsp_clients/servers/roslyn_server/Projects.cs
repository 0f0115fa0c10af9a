using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Threading.Tasks;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.MSBuild;
using Microsoft.CodeAnalysis.Text;

/// The loaded projects. One with several target frameworks is loaded once for each.
class Projects
{
    MSBuildWorkspace workspace;

    public Solution Solution { get; private set; }

    public IEnumerable<Document> DocumentsAt(string path) =>
        Solution.GetDocumentIdsWithFilePath(path).Select(Solution.GetDocument).Where(document => document != null);

    public IEnumerable<string> Compiled => Solution.Projects.SelectMany(project => project.Documents).Select(document => document.FilePath).Distinct();

    /// Gives what went wrong.
    public async Task<List<string>> Load(IEnumerable<string> paths)
    {
        workspace?.Dispose();
        workspace = MSBuildWorkspace.Create(new Dictionary<string, string> { ["UseAppHost"] = "false" });
        var failures = new List<string>();
        foreach (var path in paths.Where(path => workspace.CurrentSolution.Projects.All(project => project.FilePath != path)))
        {
            try
            {
                await workspace.OpenProjectAsync(path);
            }
            catch (System.Exception error)
            {
                failures.Add($"'{path}': {error.Message}");
            }
        }
        Solution = workspace.CurrentSolution;
        failures.AddRange(workspace.Diagnostics.Where(found => found.Kind == WorkspaceDiagnosticKind.Failure).Select(found => found.Message));
        return failures;
    }

    /// A new file joins each project whose folder holds it.
    public void Reread(IEnumerable<string> created, IEnumerable<string> changed, IEnumerable<string> deleted)
    {
        foreach (var path in deleted)
            Solution = Solution.RemoveDocuments([.. DocumentsAt(path).Select(document => document.Id)]);
        foreach (var path in changed)
            Solution = Solution.WithDocumentText(DocumentsAt(path).Select(document => document.Id).ToList(), TextOf(path));
        foreach (var path in created)
            foreach (var project in Solution.Projects.Where(project => path.StartsWith(Path.GetDirectoryName(project.FilePath) + "/")))
                Solution = Solution.AddDocument(DocumentId.CreateNewId(project.Id), Path.GetFileName(path), TextOf(path), filePath: path);
    }

    static SourceText TextOf(string path) => SourceText.From(File.ReadAllText(path), System.Text.Encoding.UTF8);
}
