# Calls `f` with a handle for each operand.
function with_handles(f::F, operands::Tuple) where {F}
    GC.@preserve operands begin
        wrapped = map(wrap, operands)
        handles = map(last, wrapped)
        try
            foreach(check ∘ first, reverse(wrapped))  # the message is that of the last failure
            f(handles)
        finally
            foreach(sheaf_tensor_free, handles)
        end
    end
end

# Runs `f(context, handles...)`, which returns a status. The operands have the names that sheaf.h gives them.
function call(f::F, operands::NamedTuple; threads::Integer=0, lapack_threshold::Integer=-1, progress=nothing) where {F}
    with_handles(values(operands)) do handles
        operate(context) = check(f(context, handles...), operands)
        threads == 0 && lapack_threshold == -1 && progress === nothing && return operate(C_NULL)
        context = Ref(C_NULL)
        check(sheaf_context_create(context))
        try
            check(sheaf_context_set_threads(context[], threads))
            check(sheaf_context_set_lapack_threshold(context[], lapack_threshold))
            progress === nothing ? operate(context[]) : with_progress(() -> operate(context[]), context[], progress)
        finally
            sheaf_context_free(context[])
        end
    end
    return nothing
end

flag(on::Bool, bit::UInt32) = on ? bit : UInt32(0)
