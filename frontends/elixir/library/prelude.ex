# The macros of the libraries that have models. Their functions are in the library of deadlock-beam.

defmodule Kernel do
  defguard is_map_key(map, key) when :erlang.is_map_key(key, map)

  defguard is_struct(term) when is_map(term) and :erlang.is_map_key(:__struct__, term)
  defguard is_struct(term, name) when is_struct(term) and term.__struct__ === name
  defguard is_non_struct_map(term) when is_map(term) and not :erlang.is_map_key(:__struct__, term)
  defguard is_exception(term) when is_struct(term) and :erlang.is_map_key(:__exception__, term)
  defguard is_exception(term, name) when is_exception(term) and term.__struct__ === name

  # What defstruct and defexception define.
  defmacro struct_functions do
    quote do
      def __struct__, do: %__MODULE__{}
      def __struct__(fields), do: Kernel.struct(%__MODULE__{}, fields)
    end
  end

  defmacro exception_functions do
    quote do
      def exception(message) when is_binary(message), do: %__MODULE__{message: message}
      def exception(fields), do: Kernel.struct(%__MODULE__{}, fields)
      def message(exception), do: exception.message
      defoverridable exception: 1, message: 1
    end
  end

  defmacro then(value, fun), do: quote(do: unquote(fun).(unquote(value)))

  defmacro tap(value, fun) do
    quote do
      value = unquote(value)
      unquote(fun).(value)
      value
    end
  end

  defmacro destructure(patterns, list) do
    quote do: unquote(patterns) = :lists.sublist(List.wrap(unquote(list)) ++ unquote(for _ <- patterns, do: nil), unquote(length(patterns)))
  end
end

defmodule Integer do
  defguard is_even(number) when is_integer(number) and rem(number, 2) === 0
  defguard is_odd(number) when is_integer(number) and rem(number, 2) !== 0
end

defmodule Record do
  # The expander has these itself.
  defmacro defrecord(name, tag \\ nil, fields), do: {name, tag, fields}
  defmacro defrecordp(name, tag \\ nil, fields), do: {name, tag, fields}
  def extract(name, options), do: {name, options}

  defguard is_record(term) when is_tuple(term) and tuple_size(term) > 0 and is_atom(elem(term, 0))
  defguard is_record(term, tag) when is_record(term) and elem(term, 0) === tag
end

defmodule Bitwise do
  defmacro __using__(_), do: nil
end

defmodule Application do
  defmacro __using__(_) do
    quote do
      @behaviour Application
      def stop(_), do: :ok
      defoverridable stop: 1
    end
  end
end

defmodule Supervisor do
  defmacro __using__(options) do
    quote do
      import Supervisor.Spec, only: [supervise: 2, supervisor: 2, supervisor: 3, worker: 2, worker: 3]
      @behaviour Supervisor
      unquote(with_child_spec([type: :supervisor] ++ List.wrap(options)))
    end
  end

  # Options that are not written out are left at their defaults.
  def with_child_spec(options) do
    quote do
      def child_spec(argument) do
        %{
          id: unquote(Keyword.get(options, :id, quote(do: __MODULE__))),
          start: unquote(Keyword.get(options, :start, quote(do: {__MODULE__, :start_link, [argument]}))),
          restart: unquote(Keyword.get(options, :restart, :permanent)),
          type: unquote(Keyword.get(options, :type, :worker)),
          shutdown: unquote(Keyword.get(options, :shutdown, if(options[:type] == :supervisor, do: :infinity, else: 5000)))
        }
      end

      defoverridable child_spec: 1
    end
  end
end

# Only its exports matter, to those who import it.
defmodule Supervisor.Spec do
  def worker(module, arguments, options \\ []), do: {module, arguments, options}
  def supervisor(module, arguments, options \\ []), do: {module, arguments, options}
  def supervise(children, options), do: {children, options}
end

defmodule DynamicSupervisor do
  defmacro __using__(options) do
    quote do
      @behaviour DynamicSupervisor
      unquote(Supervisor.with_child_spec([type: :supervisor] ++ List.wrap(options)))
    end
  end
end

defmodule Agent do
  defmacro __using__(options), do: Supervisor.with_child_spec(options)
end

defmodule Task do
  defstruct [:mfa, :owner, :pid, :ref]
  defmacro __using__(options), do: Supervisor.with_child_spec(options ++ [restart: :temporary])
end

defmodule GenServer do
  defmacro __using__(options) do
    quote do
      @behaviour GenServer
      unquote(Supervisor.with_child_spec(options))
      def init(argument), do: {:ok, argument}
      def handle_call(_, _, state), do: {:stop, :bad_call, state}
      def handle_cast(_, state), do: {:stop, :bad_cast, state}
      def handle_info(_, state), do: {:noreply, state}
      def terminate(_, _), do: :ok
      def code_change(_, state, _), do: {:ok, state}
      defoverridable init: 1, handle_call: 3, handle_cast: 2, handle_info: 2, terminate: 2, code_change: 3
    end
  end
end

defmodule GenStage do
  defmacro __using__(options) do
    quote do
      @behaviour GenStage
      unquote(Supervisor.with_child_spec(options))
      def handle_call(_, _, state), do: {:stop, :bad_call, state}
      def handle_cast(_, state), do: {:stop, :bad_cast, state}
      def handle_info(_, state), do: {:noreply, [], state}
      def handle_subscribe(_, _, _, state), do: {:automatic, state}
      def terminate(_, _), do: :ok
      defoverridable handle_call: 3, handle_cast: 2, handle_info: 2, handle_subscribe: 4, terminate: 2
    end
  end
end

defmodule GenStateMachine do
  defmacro __using__(options) do
    mode = Keyword.get(options, :callback_mode, :handle_event_function)

    quote do
      @behaviour GenStateMachine
      unquote(Supervisor.with_child_spec(options))
      def callback_mode, do: unquote(mode)
      def init({state, data}), do: {:ok, state, data}
      def terminate(_, _, _), do: :ok
      defoverridable init: 1, terminate: 3
    end
  end
end
