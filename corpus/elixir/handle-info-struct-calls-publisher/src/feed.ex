defmodule Feed.Event do
  @enforce_keys [:id]
  defstruct [:id, tags: ~w(new unread)a]
end

defmodule Feed do
  use GenServer
  alias __MODULE__.{Event, Reader}

  def start_link(_), do: GenServer.start_link(__MODULE__, MapSet.new(), name: __MODULE__)
  def follow, do: GenServer.call(__MODULE__, :follow)
  def publish(id), do: GenServer.cast(__MODULE__, %Event{id: id})
  def count, do: GenServer.call(__MODULE__, :count)

  @impl true
  def init(readers), do: {:ok, readers}

  @impl true
  def handle_call(:follow, {pid, _}, readers), do: {:reply, :ok, MapSet.put(readers, pid)}
  def handle_call(:count, _from, readers), do: {:reply, MapSet.size(readers), readers}

  @impl true
  def handle_cast(%Event{} = event, readers) do
    Enum.each(readers, &Reader.deliver(&1, event))
    {:noreply, readers}
  end
end

defmodule Feed.Reader do
  use GenServer

  def start_link(_), do: GenServer.start_link(__MODULE__, 0)
  def deliver(pid, event), do: GenServer.call(pid, event)

  @impl true
  def init(seen), do: {:ok, seen, {:continue, :follow}}

  @impl true
  def handle_continue(:follow, seen), do: {:noreply, Feed.follow() && seen}

  @impl true
  def handle_call(%Feed.Event{}, _from, seen), do: {:reply, :ok, seen + Feed.count()}

  @impl true
  def handle_cast(%Feed.Event{}, seen), do: {:noreply, seen + Feed.count()}
end
