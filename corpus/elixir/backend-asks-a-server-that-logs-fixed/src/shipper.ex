defmodule Shipper do
  use GenServer
  require Logger

  def start_link(_), do: GenServer.start_link(__MODULE__, [], name: __MODULE__)
  def ship(line), do: GenServer.cast(__MODULE__, {:ship, line})
  def flush, do: GenServer.cast(__MODULE__, :flush)

  @impl true
  def init(lines), do: {:ok, lines}

  @impl true
  def handle_call({:ship, line}, _from, lines), do: {:reply, :ok, [line | lines]}

  @impl true
  def handle_cast({:ship, line}, lines), do: {:noreply, [line | lines]}

  def handle_cast(:flush, lines) do
    Logger.info("shipped #{length(lines)} lines")
    {:noreply, []}
  end
end

defmodule Shipper.Backend do
  @behaviour :gen_event

  def init(_), do: {:ok, nil}
  def handle_call(_, state), do: {:ok, :ok, state}

  def handle_event({_level, _leader, {Logger, text, _time, _metadata}}, state) do
    Shipper.ship(text)
    {:ok, state}
  end

  def handle_event(_, state), do: {:ok, state}
end
