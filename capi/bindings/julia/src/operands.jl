# How Julia's arrays become libsheaf's tensors.

# Each element type, with its dtype and that dtype's name in libsheaf's messages.
const DTYPES = (
    (Float32, SHEAF_F32, "F32"), (Float64, SHEAF_F64, "F64"), (Float16, SHEAF_F16, "F16"),
    (ComplexF32, SHEAF_C64, "C64"), (ComplexF64, SHEAF_C128, "C128"),
    (Int8, SHEAF_I8, "I8"), (Int16, SHEAF_I16, "I16"), (Int32, SHEAF_I32, "I32"), (Int64, SHEAF_I64, "I64"),
    (UInt8, SHEAF_U8, "U8"), (UInt16, SHEAF_U16, "U16"), (UInt32, SHEAF_U32, "U32"), (UInt64, SHEAF_U64, "U64"),
    (isdefined(Core, :BFloat16) ? ((Core.BFloat16, SHEAF_BF16, "BF16"),) : ())...,
)
const Native = Union{first.(DTYPES)...}

for (T, number) in DTYPES
    @eval dtype(::Type{$T}) = $number
end
dtype(T::Type) = throw(ArgumentError("expected a real of at most 64 bits, ComplexF32 or ComplexF64, got $T"))

is_strided(::AbstractArray) = false
is_strided(::StridedArray) = true
# The adjoint of complex numbers is not in memory: it conjugates them as they are read.
is_strided(A::Union{PermutedDimsArray,Adjoint{<:Real},Transpose}) = is_strided(parent(A))

# An input without strides, such as a range, is copied.
strided(A::AbstractArray) = is_strided(A) ? A : Array(A)

# The floats in which the elements of these arrays are computed together.
function float_type(arrays::Vararg{AbstractArray,N}) where {N}
    T = promote_type(Bool, map(nonmissingtype ∘ eltype, arrays)...)
    T <: Number || throw(ArgumentError("expected numbers, got elements of type $T"))
    return float(T)
end

# An input as floats, with NaN for `missing`.
floats(A::AbstractArray) = floats(float_type(A), A)
floats(::Type{T}, A::AbstractArray) where {T} = eltype(A) === T ? strided(A) : T[coalesce(x, NaN) for x in A]

# An input that may also stay integers.
numbers(A::AbstractArray) = eltype(A) <: Union{Native,Bool} && isconcretetype(eltype(A)) ? strided(A) : floats(A)

# The orders take Julia's dimensions to C's axes, which have the batch first. `reverse` is one. It would also
# transpose each matrix, so for matrices m and n keep their order.
matrices(dims::Tuple) = dims
matrices((m, n, batch...)::Tuple{Any,Any,Vararg}) = (reverse(batch)..., m, n)
# What belongs to a vector `B` lacks the axis that counts the right-hand sides.
columns(dims::Tuple) = (reverse(dims)..., 1)

# The way back, for the words of a shape in a message.
unorder(::typeof(reverse), axes::Vector) = reverse(axes)
unorder(::typeof(matrices), axes::Vector) = length(axes) < 2 ? axes : [axes[end-1:end]; axes[end-2:-1:1]]
unorder(::typeof(columns), axes::Vector) = axes[end-1:-1:1]

# An array with its shape and strides in C's order of axes.
struct Operand{A<:AbstractArray,O,N}
    array::A
    order::O
    dtype::Int32
    shape::NTuple{N,Int64}
    strides::NTuple{N,Int64}
end

input(_, ::Nothing) = nothing
function input(order::O, A::AbstractArray, dims=size(A), steps=strides(A)) where {O}
    return Operand(A, order, dtype(eltype(A) === Bool ? UInt8 : eltype(A)), order(dims), order(steps))
end

output(_, ::Nothing) = nothing
function output(order::O, A::AbstractArray) where {O}
    is_strided(A) || throw(ArgumentError("expected a strided array as an output, got a $(typeof(A))"))
    return Operand(A, order, dtype(eltype(A)), order(size(A)), order(strides(A)))
end

# Gives a status and a handle. It does not throw, so that no handle made before it is lost.
wrap(::Nothing) = (SHEAF_OK, C_NULL)
function wrap(x::Operand)
    shape, steps, handle = Ref(x.shape), Ref(x.strides), Ref(C_NULL)
    status = GC.@preserve shape steps sheaf_tensor_wrap(pointer(x.array), x.dtype, length(x.shape),
                                                        pointer_from_objref(shape), pointer_from_objref(steps), handle)
    return status, handle[]
end

# A result without dimensions is a number.
unbox(A::AbstractArray) = ndims(A) == 0 ? A[] : A
