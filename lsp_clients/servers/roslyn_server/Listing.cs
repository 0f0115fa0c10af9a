using System.Collections.Generic;
using System.Linq;
using System.Text;
using Microsoft.CodeAnalysis;
using Microsoft.CodeAnalysis.Text;

/// A library's type, written out as its members' signatures.
class Listing
{
    static readonly SymbolDisplayFormat Type = new(
        genericsOptions: SymbolDisplayGenericsOptions.IncludeTypeParameters,
        miscellaneousOptions: SymbolDisplayMiscellaneousOptions.EscapeKeywordIdentifiers);

    public static readonly SymbolDisplayFormat Signature = Type
        .AddMiscellaneousOptions(SymbolDisplayMiscellaneousOptions.UseSpecialTypes | SymbolDisplayMiscellaneousOptions.IncludeNullableReferenceTypeModifier)
        .WithKindOptions(SymbolDisplayKindOptions.IncludeTypeKeyword | SymbolDisplayKindOptions.IncludeMemberKeyword)
        .WithLocalOptions(SymbolDisplayLocalOptions.IncludeType)
        .WithMemberOptions(SymbolDisplayMemberOptions.IncludeType | SymbolDisplayMemberOptions.IncludeParameters | SymbolDisplayMemberOptions.IncludeModifiers)
        .WithParameterOptions(SymbolDisplayParameterOptions.IncludeType | SymbolDisplayParameterOptions.IncludeName
            | SymbolDisplayParameterOptions.IncludeParamsRefOut | SymbolDisplayParameterOptions.IncludeExtensionThis);

    readonly StringBuilder written = new();

    /// Where each name stands: the type's, its supertypes' and its members'.
    public List<(TextSpan Span, ISymbol Symbol)> Names { get; } = [];

    public SourceText Text { get; }

    public Listing(INamedTypeSymbol type)
    {
        written.Append($"// The signatures in {type.ContainingAssembly.Name}.\n");
        if (!type.ContainingNamespace.IsGlobalNamespace) written.Append($"namespace {type.ContainingNamespace};\n");
        var isEnum = type.TypeKind == TypeKind.Enum;
        written.Append(isEnum ? "enum " : type.TypeKind == TypeKind.Interface ? "interface " : type.IsValueType ? "struct " : "class ");
        Write(type, Type);
        var joiner = " : ";
        foreach (var above in type.Interfaces.Prepend(type.BaseType).Where(above => above != null && !isEnum))
        {
            written.Append(joiner);
            Write(above, Type);
            joiner = ", ";
        }
        written.Append("\n{\n");
        foreach (var member in type.GetMembers().Where(member => IsListed(member) && (!isEnum || member is IFieldSymbol)))
        {
            written.Append("    ");
            Write(member, isEnum ? Type : Signature);
            written.Append(isEnum ? ",\n" : member is IPropertySymbol property ? $" {{ get; {(property.IsReadOnly ? "" : "set; ")}}}\n" : ";\n");
        }
        Text = SourceText.From(written.Append("}\n").ToString());
    }

    static bool IsListed(ISymbol member) =>
        member.DeclaredAccessibility is Accessibility.Public or Accessibility.Protected or Accessibility.ProtectedOrInternal
        && member is not INamedTypeSymbol
        && (member.CanBeReferencedByName || member is IMethodSymbol { MethodKind: MethodKind.Constructor });

    void Write(ISymbol symbol, SymbolDisplayFormat format)
    {
        var isFound = false;
        foreach (var part in symbol.ToDisplayParts(format))
        {
            if (!isFound && SymbolEqualityComparer.Default.Equals(part.Symbol, symbol))
            {
                Names.Add((new TextSpan(written.Length, part.ToString().Length), symbol.OriginalDefinition));
                isFound = true;
            }
            written.Append(part);
        }
    }

    public static string MetadataName(INamedTypeSymbol type) =>
        type.ContainingType is { } outer ? $"{MetadataName(outer)}+{type.MetadataName}"
        : type.ContainingNamespace.IsGlobalNamespace ? type.MetadataName
        : $"{type.ContainingNamespace}.{type.MetadataName}";
}
