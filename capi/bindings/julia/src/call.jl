"""
A failure in libsheaf. `status` is a name such as `:SHEAF_ERROR_SHAPE`. Shapes in `message` are in C's order:
the batch dimensions reversed, then `m` and `n`.
"""
struct SheafError <: Exception
    status::Symbol
    message::String
end

Base.showerror(io::IO, error::SheafError) = print(io, error.status, ": ", error.message)

# The message belongs to this thread, so it is read before the task can yield.
function check(status)
    status == SHEAF_OK && return nothing
    throw(SheafError(Symbol(unsafe_string(sheaf_status_name(status))), unsafe_string(sheaf_last_error())))
end

dtype(::Type{Float32}) = SHEAF_F32
dtype(::Type{Float64}) = SHEAF_F64
dtype(::Type{Float16}) = SHEAF_F16
dtype(::Type{Int8}) = SHEAF_I8
dtype(::Type{Int16}) = SHEAF_I16
dtype(::Type{Int32}) = SHEAF_I32
dtype(::Type{Int64}) = SHEAF_I64
dtype(::Type{UInt8}) = SHEAF_U8
dtype(::Type{UInt16}) = SHEAF_U16
dtype(::Type{UInt32}) = SHEAF_U32
dtype(::Type{UInt64}) = SHEAF_U64
@static if isdefined(Core, :BFloat16)
    dtype(::Type{Core.BFloat16}) = SHEAF_BF16
end
dtype(T::Type) = throw(ArgumentError("expected a float or an integer of at most 64 bits, got $T"))

is_strided(::AbstractArray) = false
is_strided(::StridedArray) = true
is_strided(A::Union{PermutedDimsArray,Adjoint,Transpose}) = is_strided(parent(A))

# Only an input that has no strides, such as a range, is copied.
strided(A::AbstractArray) = is_strided(A) ? A : Array(A)

# An array with its shape and strides in C's order of axes.
struct Operand{A<:AbstractArray,N}
    array::A
    first::Ptr{Cvoid}
    dtype::Int32
    shape::NTuple{N,Int64}
    strides::NTuple{N,Int64}
end

Operand(A::AbstractArray, shape, steps) = Operand(A, Ptr{Cvoid}(pointer(A)), dtype(eltype(A)), shape, steps)

function operand(order, A::AbstractArray)
    is_strided(A) || throw(ArgumentError("expected a strided array, got a $(typeof(A))"))
    return Operand(A, order(size(A)), order(strides(A)))
end
operand(_, ::Nothing) = nothing

# C has the batch first. Reversing all the axes would also transpose each matrix, so m and n keep their order.
batch_first(dims::Tuple) = dims
batch_first((m, n, batch...)::Tuple{Any,Any,Vararg}) = (reverse(batch)..., m, n)
matrices(A) = operand(batch_first, A)
reversed(A) = operand(reverse, A)

# Gives a status and a handle. It does not throw, so that no handle made before it is lost.
wrap(::Nothing) = (SHEAF_OK, C_NULL)
function wrap(x::Operand)
    shape, steps, handle = Ref(x.shape), Ref(x.strides), Ref(C_NULL)
    status = GC.@preserve shape steps sheaf_tensor_wrap(x.first, x.dtype, length(x.shape), pointer_from_objref(shape),
                                                        pointer_from_objref(steps), handle)
    return status, handle[]
end

# Calls `f` with a handle for each operand.
function with_handles(f::F, operands::Tuple) where {F}
    wrapped = map(wrap, operands)
    handles = map(last, wrapped)
    GC.@preserve operands try
        foreach(check ∘ first, reverse(wrapped))  # the message is that of the last failure
        f(handles)
    finally
        foreach(sheaf_tensor_free, handles)
    end
end

# An exception must not unwind through C, so it cancels the call and waits here.
mutable struct Reporter
    progress::Any
    thrown::Union{Nothing,Some}
end

function report(reporter::Reporter, done::Int64, total::Int64)
    try
        reporter.progress(done, total)
        return Int32(0)
    catch exception
        reporter.thrown = Some(exception)
        return Int32(1)
    end
end

# A callback may yield in the middle of a call. The task must then resume on its own thread, and no other such
# call may be left half done there.
const reporting = ReentrantLock()

function call_reporting(f, context, progress)
    reporter, task = Reporter(progress, nothing), current_task()
    callback = @cfunction(report, Int32, (Ref{Reporter}, Int64, Int64))
    check(sheaf_context_set_progress(context, callback, pointer_from_objref(reporter)))
    was_sticky, task.sticky = task.sticky, true
    try
        status = @lock reporting GC.@preserve reporter f(context)
        reporter.thrown === nothing ? check(status) : throw(something(reporter.thrown))
    finally
        task.sticky = was_sticky
    end
end

# Runs `f(context, handles...)`, which returns a status.
function call(f::F, operands::Vararg{Any,N}; threads::Integer=0, lapack_threshold::Integer=-1,
              progress=nothing) where {F,N}
    with_handles(operands) do handles
        threads == 0 && lapack_threshold == -1 && progress === nothing && return check(f(C_NULL, handles...))
        context = Ref(C_NULL)
        check(sheaf_context_create(context))
        try
            check(sheaf_context_set_threads(context[], threads))
            check(sheaf_context_set_lapack_threshold(context[], lapack_threshold))
            progress === nothing && return check(f(context[], handles...))
            call_reporting(context -> f(context, handles...), context[], progress)
        finally
            sheaf_context_free(context[])
        end
    end
    return nothing
end

flag(on::Bool, bit::UInt32) = on ? bit : UInt32(0)

# A result without dimensions is a number.
unbox(A::AbstractArray) = ndims(A) == 0 ? A[] : A
