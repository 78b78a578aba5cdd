"""
`@ccall` for a call that may take long. Other threads can collect garbage meanwhile, where they would wait for
a plain `@ccall` to return.
"""
macro long_ccall(declaration::Expr)
    VERSION >= v"1.12" && return esc(:(@ccall gc_safe=true $declaration))
    # The thread must not touch Julia's objects while it is marked safe, so the arguments are converted first.
    call, result = declaration.args
    name, parameters... = call.args
    arguments, types = [p.args[1] for p in parameters], [p.args[2] for p in parameters]
    return esc(quote
        $((:($a = Base.cconvert($T, $a)) for (a, T) in zip(arguments, types))...)
        GC.@preserve $(arguments...) let $((:($a = Base.unsafe_convert($T, $a)) for (a, T) in zip(arguments, types))...)
            state = @ccall jl_gc_safe_enter()::Int8
            status = @ccall $name($(parameters...))::$result
            @ccall jl_gc_safe_leave(state::Int8)::Cvoid
            status
        end
    end)
end
