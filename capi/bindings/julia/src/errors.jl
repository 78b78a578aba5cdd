"A failure in libsheaf. `status` is a name such as `:SHEAF_ERROR_SHAPE`."
struct SheafError <: Exception
    status::Symbol
    message::String
end

Base.showerror(io::IO, error::SheafError) = print(io, "SheafError: ", error.message)

# The operands whose name here is not C's name, or a capital for a single letter.
const NAMES = Dict("perm" => "p", "det" => "dets", "logabsdet" => "logabs", "vt" => "V", "inverse" => "Ainv",
                   "pinv" => "Ainv")
julia_name(name::AbstractString) = get(NAMES, name, length(name) == 1 ? uppercase(name) : name)

# libsheaf's words, and this package's. An earlier pair goes first where two start alike.
const TERMS = (
    "FIX_SIGNS or ROTATIONS" => "fix_signs or rotations", r"^flags" => "keywords",
    "SHEAF_SVD_ROTATIONS" => "rotations", "SHEAF_POLAR_ROTATION" => "rotation",
    r"^order" => "lapack_threshold", "q_count" => "length(q)", "group_count" => "groups", "NULL" => "nothing",
    "a real dtype" => "a real eltype", "dtype" => "eltype", "shape" => "size", "axes" => "dimensions",
    r"(?<=overlap with )\w+" => julia_name,
    r"(?<=matrix |index |in group )\d+" => index -> parse(Int, index) + 1,
    (Regex("\\b$name\\b") => string(T) for (T, _, name) in DTYPES)...,
)

function julia_size(order, shape::AbstractString)
    dims = unorder(order, split(shape[2:end-1], ", "; keepempty=false))
    return "(" * join(dims, ", ") * (length(dims) == 1 ? ",)" : ")")
end

# A message reads "function: argument: fault". Its shapes are those of that argument.
function in_julia_terms(message::String, @nospecialize(operands::NamedTuple))
    text = last(split(message, ": "; limit=2))
    name = first(split(text, ": "))
    operand = get(operands, name == "v" ? :vt : Symbol(name), nothing)
    order = operand === nothing || contains(text, "batch axes") ? reverse : operand.order
    operand === nothing || (text = julia_name(name) * chopprefix(text, name))
    return replace(text, r"\[[^\]]*\]" => shape -> julia_size(order, shape), TERMS...)
end

check(status::Int32, operands::NamedTuple=(;)) = status == SHEAF_OK ? nothing : fail(status, operands)

# The message belongs to this thread, so it is read before the task can yield.
@noinline function fail(status::Int32, @nospecialize(operands::NamedTuple))
    message = unsafe_string(sheaf_last_error())
    name = Symbol(unsafe_string(sheaf_status_name(status)))
    # invokelatest puts off compiling the rewording until a call fails.
    throw(SheafError(name, Base.invokelatest(in_julia_terms, message, operands)))
end
