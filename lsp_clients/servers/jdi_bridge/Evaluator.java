import com.sun.jdi.*;
import com.sun.source.tree.*;
import com.sun.source.util.JavacTask;
import java.net.URI;
import java.util.*;
import javax.tools.*;

/**
 * Evaluates an expression that javac has parsed: names, fields, elements, calls and operators.
 *
 * <p>Numbers, booleans, characters and strings are held as this JVM's own; other objects and types as their mirrors.
 */
final class Evaluator {
    private static final Map<String, ExpressionTree> PARSED = new HashMap<>();
    private final Frame frame;
    private final Values values;

    Evaluator(Frame frame, Values values) {
        this.frame = frame;
        this.values = values;
    }

    Object evaluate(String expression) throws Exception {
        if (!PARSED.containsKey(expression)) PARSED.put(expression, parse(expression));
        try {
            return of(PARSED.get(expression));
        } catch (InvocationException error) {
            throw wrong("it threw " + values.text(error.exception()));
        } catch (ClassCastException error) {
            throw wrong("an operand has the wrong type");
        }
    }

    private static IllegalArgumentException wrong(String why) {
        return new IllegalArgumentException(why);
    }

    private static ExpressionTree parse(String expression) throws Exception {
        JavaFileObject file = new SimpleJavaFileObject(URI.create("string:///E.java"), JavaFileObject.Kind.SOURCE) {
            @Override
            public CharSequence getCharContent(boolean lenient) {
                return "class E { Object e = (" + expression + "\n); }";
            }
        };
        DiagnosticCollector<JavaFileObject> errors = new DiagnosticCollector<>();
        JavacTask task = (JavacTask) ToolProvider.getSystemJavaCompiler().getTask(null, null, errors, null, null, List.of(file));
        CompilationUnitTree unit = task.parse().iterator().next();
        if (!errors.getDiagnostics().isEmpty()) throw wrong(errors.getDiagnostics().get(0).getMessage(Locale.ROOT));
        return ((VariableTree) ((ClassTree) unit.getTypeDecls().get(0)).getMembers().get(0)).getInitializer();
    }

    private Object of(Tree tree) throws Exception {
        if (tree instanceof ParenthesizedTree inner) return of(inner.getExpression());
        if (tree instanceof TypeCastTree cast && !(cast.getType() instanceof PrimitiveTypeTree)) return of(cast.getExpression());
        if (tree instanceof LiteralTree literal) return literal.getValue();
        if (tree instanceof IdentifierTree name) return named(name.toString());
        if (tree instanceof MemberSelectTree select) return member(select);
        if (tree instanceof MethodInvocationTree call) return call(call);
        if (tree instanceof BinaryTree binary) return binary(binary);
        if (tree instanceof ConditionalExpressionTree choice) {
            return of((Boolean) of(choice.getCondition()) ? choice.getTrueExpression() : choice.getFalseExpression());
        }
        if (tree instanceof ArrayAccessTree access) {
            ArrayReference array = (ArrayReference) present(access.getExpression());
            return own(array.getValue(number(of(access.getIndex())).intValue()));
        }
        if (tree instanceof UnaryTree unary && tree.getKind() == Tree.Kind.LOGICAL_COMPLEMENT) return !(Boolean) of(unary.getExpression());
        if (tree instanceof UnaryTree unary && tree.getKind() == Tree.Kind.UNARY_MINUS) {
            return arithmetic(Tree.Kind.MINUS, 0, number(of(unary.getExpression())));
        }
        throw wrong(tree + " is not supported: use names, fields, elements, calls and operators");
    }

    private Object present(Tree tree) throws Exception {
        Object value = of(tree);
        if (value == null) throw wrong(tree + " is null");
        return value;
    }

    private static Object own(Value given) {
        Value value = Values.unboxed(given);
        if (value instanceof StringReference string) return string.value();
        if (value instanceof BooleanValue truth) return truth.value();
        if (value instanceof CharValue sign) return sign.value();
        if (value instanceof DoubleValue real) return real.value();
        if (value instanceof FloatValue real) return real.value();
        if (value instanceof LongValue whole) return whole.value();
        return value instanceof PrimitiveValue whole ? (Object) whole.intValue() : value;
    }

    Value mirror(Object value) {
        VirtualMachine vm = values.vm;
        if (value instanceof String string) return vm.mirrorOf(string);
        if (value instanceof Boolean truth) return vm.mirrorOf(truth);
        if (value instanceof Character sign) return vm.mirrorOf(sign);
        if (value instanceof Double real) return vm.mirrorOf(real);
        if (value instanceof Float real) return vm.mirrorOf(real);
        if (value instanceof Long whole) return vm.mirrorOf(whole);
        if (value instanceof Integer whole) return vm.mirrorOf(whole);
        return value instanceof ReferenceType type ? type.classObject() : (Value) value;
    }

    private Value boxed(Object value) throws Exception {
        if (!(mirror(value) instanceof PrimitiveValue plain)) return mirror(value);
        ReferenceType box = values.vm.classesByName(value.getClass().getName()).get(0);
        String signature = "(" + plain.type().signature() + ")" + box.signature();
        return values.invoke(box, box.methodsByName("valueOf", signature).get(0), List.of(plain));
    }

    /** Where a bare name is looked for: `this` and the objects around it, then the class and those around it. */
    private List<Object> scopes() throws Exception {
        List<Object> scopes = new ArrayList<>();
        for (Value at = frame.variables().get("this"); at instanceof ObjectReference object; at = Values.field(object, "this$0")) {
            scopes.add(object);
        }
        for (String name = frame.location.declaringType().name(); !name.isEmpty(); name = name.substring(0, Math.max(name.lastIndexOf('$'), 0))) {
            scopes.addAll(values.vm.classesByName(name));
        }
        return scopes;
    }

    private static ReferenceType typeOf(Object scope) {
        return scope instanceof ObjectReference object ? object.referenceType() : (ReferenceType) scope;
    }

    private static Object read(Object scope, Field field) {
        return own(scope instanceof ObjectReference object ? object.getValue(field) : typeOf(scope).getValue(field));
    }

    private Object named(String name) throws Exception {
        if (frame.variables().containsKey(name)) return own(frame.variables().get(name));
        for (Object scope : scopes()) {
            for (String spelt : List.of(name, "val$" + name)) {
                Field field = typeOf(scope).fieldByName(spelt);
                if (field != null) return read(scope, field);
            }
        }
        String own = frame.location.declaringType().name();
        for (String prefix : List.of(own + "$", own.substring(0, own.lastIndexOf('.') + 1), "java.lang.", "java.util.")) {
            for (ReferenceType type : values.vm.classesByName(prefix + name)) return type;
        }
        if (Character.isUpperCase(name.charAt(0))) {
            List<ReferenceType> alike = values.vm.allClasses().stream().filter(type -> type.name().endsWith("." + name)).toList();
            if (alike.size() == 1) return alike.get(0);
        }
        throw wrong(name + " is no variable here, and no class that has been loaded");
    }

    private Object member(MemberSelectTree select) throws Exception {
        for (ReferenceType type : values.vm.classesByName(select.toString())) return type;
        Object owner = present(select.getExpression());
        String name = select.getIdentifier().toString();
        if (owner instanceof ArrayReference array && name.equals("length")) return array.length();
        Field field = typeOf(owner).fieldByName(name);
        if (field != null) return read(owner, field);
        for (ReferenceType nested : values.vm.classesByName(typeOf(owner).name() + "$" + name)) return nested;
        throw wrong(typeOf(owner).name() + " has no field " + name);
    }

    private Object call(MethodInvocationTree call) throws Exception {
        String name = call.getMethodSelect().toString();
        List<Object> receivers = scopes(), arguments = new ArrayList<>();
        if (call.getMethodSelect() instanceof MemberSelectTree select) {
            Object owner = present(select.getExpression());
            receivers = List.of(owner instanceof ReferenceType ? owner : boxed(owner));
            name = select.getIdentifier().toString();
        }
        for (ExpressionTree argument : call.getArguments()) arguments.add(of(argument));
        for (Object receiver : receivers) {
            List<Method> overloads = new ArrayList<>(typeOf(receiver).methodsByName(name));
            overloads.removeIf(method -> method.argumentTypeNames().size() != arguments.size() && !method.isVarArgs());
            overloads.sort(Comparator.comparing(method -> distance(method, arguments)));
            for (Method method : overloads) {
                try {
                    return own(values.invoke(receiver, method, fitted(method, arguments)));
                } catch (InvalidTypeException | ClassNotLoadedException error) {
                    // another overload may take them
                }
            }
        }
        throw wrong("no method " + name + " takes these arguments");
    }

    /** The least for the overload whose parameters are most like the arguments. */
    private int distance(Method method, List<Object> arguments) {
        int sum = method.isVarArgs() ? 100 : 0;
        for (int at = 0; at < Math.min(arguments.size(), method.argumentTypeNames().size()); at++) {
            String wanted = method.argumentTypeNames().get(at);
            Value given = mirror(arguments.get(at));
            if (given == null || !wanted.equals(given.type().name())) sum += wanted.equals("java.lang.Object") ? 2 : 1;
        }
        return sum;
    }

    private List<Value> fitted(Method method, List<Object> arguments) throws Exception {
        List<Value> fitted = new ArrayList<>();
        List<String> wanted = method.argumentTypeNames();
        for (Object argument : arguments) {
            boolean isObject = wanted.get(Math.min(fitted.size(), wanted.size() - 1)).matches(".*\\w\\.\\w.*");
            fitted.add(isObject ? boxed(argument) : mirror(argument));
        }
        return fitted;
    }

    private static Number number(Object value) {
        return value instanceof Character sign ? (Number) (int) sign : (Number) Objects.requireNonNull(value, "an operand is null");
    }

    private Object binary(BinaryTree tree) throws Exception {
        Tree.Kind kind = tree.getKind();
        Object left = of(tree.getLeftOperand());
        if (kind == Tree.Kind.CONDITIONAL_AND) return (Boolean) left && (Boolean) of(tree.getRightOperand());
        if (kind == Tree.Kind.CONDITIONAL_OR) return (Boolean) left || (Boolean) of(tree.getRightOperand());
        Object right = of(tree.getRightOperand());
        if (kind == Tree.Kind.PLUS && (left instanceof String || right instanceof String)) return text(left) + text(right);
        boolean areNumbers = (left instanceof Number || left instanceof Character) && (right instanceof Number || right instanceof Character);
        if (kind == Tree.Kind.EQUAL_TO && !areNumbers) return Objects.equals(left, right);
        if (kind == Tree.Kind.NOT_EQUAL_TO && !areNumbers) return !Objects.equals(left, right);
        return arithmetic(kind, number(left), number(right));
    }

    private String text(Object value) {
        return value instanceof ObjectReference object ? values.text(object) : String.valueOf(value);
    }

    private static Object arithmetic(Tree.Kind kind, Number left, Number right) {
        boolean isDouble = left instanceof Double || right instanceof Double;
        boolean isReal = isDouble || left instanceof Float || right instanceof Float;
        double x = left.doubleValue(), y = right.doubleValue();
        long a = left.longValue(), b = right.longValue();
        Object result = switch (kind) {
            case EQUAL_TO -> isReal ? x == y : a == b;
            case NOT_EQUAL_TO -> isReal ? x != y : a != b;
            case LESS_THAN -> isReal ? x < y : a < b;
            case LESS_THAN_EQUAL -> isReal ? x <= y : a <= b;
            case GREATER_THAN -> isReal ? x > y : a > b;
            case GREATER_THAN_EQUAL -> isReal ? x >= y : a >= b;
            case PLUS -> isReal ? (Object) (x + y) : (Object) (a + b);
            case MINUS -> isReal ? (Object) (x - y) : (Object) (a - b);
            case MULTIPLY -> isReal ? (Object) (x * y) : (Object) (a * b);
            case DIVIDE -> isReal ? (Object) (x / y) : (Object) (a / b);
            case REMAINDER -> isReal ? (Object) (x % y) : (Object) (a % b);
            case AND -> a & b;
            case OR -> a | b;
            case XOR -> a ^ b;
            default -> throw wrong("shifts are not supported");
        };
        if (result instanceof Double real && !isDouble) return real.floatValue();
        return result instanceof Long whole && !(left instanceof Long || right instanceof Long) ? (Object) whole.intValue() : result;
    }
}
