defmodule Pool do
  use GenServer

  def start_link do
    children = [{DynamicSupervisor, name: Pool.Workers, strategy: :one_for_one}, __MODULE__]
    Supervisor.start_link(children, strategy: :one_for_all)
  end

  def start_link(_), do: GenServer.start_link(__MODULE__, [], name: __MODULE__)
  def grow, do: GenServer.call(__MODULE__, :grow)
  def shrink, do: GenServer.call(__MODULE__, :shrink, :infinity)
  def leaving(pid), do: GenServer.call(__MODULE__, {:leaving, pid})

  @impl true
  def init(workers), do: {:ok, workers}

  @impl true
  def handle_call(:grow, _from, workers) do
    {:ok, pid} = DynamicSupervisor.start_child(Pool.Workers, Pool.Worker)
    {:reply, :ok, [pid | workers]}
  end

  def handle_call(:shrink, _from, []), do: {:reply, :empty, []}

  def handle_call(:shrink, _from, [pid | workers]) do
    {:reply, DynamicSupervisor.terminate_child(Pool.Workers, pid), workers}
  end

  def handle_call({:leaving, pid}, _from, workers), do: {:reply, :ok, List.delete(workers, pid)}

  @impl true
  def handle_cast({:leaving, pid}, workers), do: {:noreply, List.delete(workers, pid)}
end

defmodule Pool.Worker do
  use GenServer, restart: :temporary, shutdown: :infinity

  def start_link(_), do: GenServer.start_link(__MODULE__, nil)

  @impl true
  def init(nil) do
    Process.flag(:trap_exit, true)
    {:ok, nil}
  end

  @impl true
  def terminate(_reason, _state), do: Pool.leaving(self())
end
