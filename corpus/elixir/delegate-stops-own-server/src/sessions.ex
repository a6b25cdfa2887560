defmodule Sessions do
  defdelegate close(id), to: Sessions.Session, as: :stop
end

defmodule Sessions.Session do
  use GenServer, restart: :transient

  def start(id), do: GenServer.start(__MODULE__, id, name: {:global, {:session, id}})
  def stop(id), do: GenServer.stop({:global, {:session, id}})

  @impl true
  def init(id) do
    Process.send_after(self(), :idle, 10)
    {:ok, id}
  end

  @impl true
  def handle_info(:idle, id) do
    Sessions.close(id)
    {:stop, :normal, id}
  end
end
