defmodule Notes.Store do
  @callback save(String.t()) :: :ok
end

defmodule Notes.Disk do
  @behaviour Notes.Store

  @impl true
  def save(text) do
    _line = Notes.prefix() <> text
    :ok
  end
end

defmodule Notes do
  use GenServer

  def start_link(opts \\ []) do
    {name, opts} = Keyword.pop(opts, :name, __MODULE__)
    GenServer.start_link(__MODULE__, opts, name: name)
  end

  def prefix(server \\ __MODULE__), do: GenServer.call(server, :prefix)
  def add(server \\ __MODULE__, text), do: GenServer.call(server, {:add, text})

  @impl true
  def init(opts), do: {:ok, %{store: Keyword.get(opts, :store, Notes.Disk), prefix: opts[:prefix] || ""}}

  @impl true
  def handle_call(:prefix, _from, state), do: {:reply, state.prefix, state}
  def handle_call({:add, text}, _from, %{store: store} = state), do: {:reply, store.save(text), state}
end
